package dev.lakestream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Position;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.UnreliableMetadataStore;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writers, committers and compactors all at once, over a store that resends and answers stale. */
class UnreliableStoreTest extends WarehouseTest {
  private static final int ROUNDS = 25;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void everyRecordAppearsOnceAndInOrder(long seed) throws Exception {
    StreamDescriptor stream =
        warehouse.create("events", "v STRING", "format", "raw", "partitions", "1");
    List<UnreliableMetadataStore> stores = new CopyOnWriteArrayList<>();
    Race.run(
        6,
        actor -> {
          Warehouse own =
              warehouse.throughMetadata(
                  store -> {
                    UnreliableMetadataStore unreliable =
                        new UnreliableMetadataStore(store, seed * 100 + actor);
                    stores.add(unreliable);
                    return unreliable;
                  });
          switch (actor / 2) {
            case 0 -> writeDirectly(own, stream, actor);
            case 1 -> writeTransactions(own, stream, actor);
            default ->
                IntStream.range(0, 5).forEach(round -> own.materializer().compactAll(stream));
          }
          return actor;
        });
    stores.forEach(UnreliableMetadataStore::deliverAll);

    List<String> values = warehouse.values(stream, 0);
    assertThat(warehouse.index(stream, 0).fetchEndOffset())
        .as("some copies were void")
        .isGreaterThan(values.size());
    for (int actor = 0; actor < 4; actor++) {
      String prefix = actor + ":";
      assertThat(values.stream().filter(value -> value.startsWith(prefix)).toList())
          .isEqualTo(IntStream.range(0, ROUNDS).mapToObj(round -> prefix + round).toList());
    }
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.values(stream, 0)).isEqualTo(values);
    assertThat(warehouse.tableColumn("events", "v")).containsExactlyInAnyOrderElementsOf(values);
  }

  private void writeDirectly(Warehouse own, StreamDescriptor stream, int actor) {
    try (WalWriter writer = WalWriter.direct(own.storage(), stream, Duration.ofHours(1))) {
      for (int round = 0; round < ROUNDS; round++) {
        byte[] value = (actor + ":" + round).getBytes(UTF_8);
        CompletableFuture<Position> position =
            writer.appendAcknowledged(0, 1, null, value, List.of(), Runnable::run);
        writer.flush();
        StreamRecord there =
            warehouse.api().log(stream.id(), 0).read(position.join().offset(), 1).get(0);
        assertThat(there.value()).isEqualTo(value);
      }
    }
  }

  private static void writeTransactions(Warehouse own, StreamDescriptor stream, int actor) {
    try (StagedWriter writer = new StagedWriter(own.storage(), stream, UUID.randomUUID(), 0)) {
      for (int round = 0; round < ROUNDS; round++) {
        TestWarehouse.append(writer, 0, actor + ":" + round);
        writer.flush();
        if (round % 3 == 0) {
          PreparedCommit commit = writer.prepare().orElseThrow();
          List.of(commit, commit).parallelStream().forEach(own.transactions()::commit);
        }
      }
    }
  }
}
