package dev.lakestream.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.s3.S3ObjectStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.servers.S3Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class DeltaOnS3Test {
  private static final int ROUNDS = 11;

  @Test
  @Timeout(300)
  void twoJobsThatRaceForEveryVersionCommitEachFileOnce(@TempDir Path folder) throws Exception {
    S3Server server = S3Server.shared();
    String uri = server.newWarehouse();
    try (TestWarehouse warehouse =
        new TestWarehouse(
            folder,
            S3ObjectStore.open(uri, server.options()),
            IcebergCatalogs.properties(uri, folder.resolve("iceberg.db"), Map.of(), Map.of()))) {
      StreamDescriptor stream =
          warehouse.create("orders", "id INT", "partitions", "1", "table.formats", "delta");
      Phaser bothAtTheirPut = new Phaser(2);
      Materializer job =
          warehouse
              .throughObjects(
                  store ->
                      new ForwardingObjectStore(store) {
                        @Override
                        public boolean putIfAbsent(String key, byte[] content) {
                          if (key.endsWith(".json")) {
                            bothAtTheirPut.arriveAndAwaitAdvance();
                          }
                          return super.putIfAbsent(key, content);
                        }
                      })
              .materializer();

      for (int id = 0; id < ROUNDS; id++) {
        warehouse.write(stream, 0, "{\"id\":" + id + "}");
        compactWithoutTables(warehouse.storage(), stream);
        Race.run(
            2,
            racer -> {
              job.catchUp(stream);
              return racer;
            });
      }

      DeltaLog log = new DeltaLog(warehouse.storage().objects(), stream.folder());
      assertThat(bothAtTheirPut.getPhase()).isEqualTo(ROUNDS);
      assertThat(log.findLatest().orElseThrow().getVersion()).isEqualTo(ROUNDS);
      assertThat(log.listEntries()).filteredOn(DeltaLog.Entry::isCheckpoint).hasSize(1);
      List<String> added = new ArrayList<>();
      for (int version = 1; version <= ROUNDS; version++) {
        for (JsonNode action : log.read(version)) {
          action.findValuesAsText("path").forEach(path -> added.add(stream.folder() + "/" + path));
        }
      }
      assertThat(added)
          .isEqualTo(warehouse.indexRecords(stream, 0).stream().map(r -> r.location()).toList());
    }
  }

  private static void compactWithoutTables(Storage storage, StreamDescriptor stream) {
    new Materializer(storage, List.of(new IndexFollower(storage)))
        .commit(
            stream,
            new CompactionPlanner(storage)
                .planAll(stream).stream()
                    .flatMap(task -> Compactor.run(storage, stream, task, () -> false).stream())
                    .toList());
  }
}
