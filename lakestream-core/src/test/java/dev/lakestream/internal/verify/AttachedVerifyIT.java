package dev.lakestream.internal.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.decode.UrsaFile;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.UrsaVectors;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class AttachedVerifyIT {
  private static Report verify(UrsaCluster cluster) {
    return Warehouse.verify(
        WarehouseConfig.of(cluster.options()), Verifier.ALL_STREAMS, Verifier.Depth.FULL);
  }

  @Test
  void aTopicIsCheckedFromItsTrimMarkOn() {
    try (UrsaCluster cluster = new UrsaCluster();
        Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      cluster.createTopic("t", "A".repeat(22), List.of(4L), Map.of());
      StreamDescriptor topic = warehouse.streams().load(StreamId.parse("t"));
      try (WalWriter writer = WalWriter.direct(warehouse.storage(), topic, Duration.ofHours(1))) {
        for (int i = 0; i < 6; i++) {
          TestWarehouse.append(writer, 0, "a");
          writer.flush();
        }
      }
      List<IndexRecord> records =
          new LogIndex(warehouse.storage(), topic.log(0)).records(0, 6).toList();
      // As Ursa writes them, with no word of where the section is.
      records.forEach(
          record ->
              cluster.storage.put(
                  record.key().toKey(), record.value().withExtras(Map.of()).toBytes()));
      cluster.trim(4, 2);
      cluster.wal.delete(records.get(0).location());
      cluster.storage.delete(records.get(1).key().toKey());
      assertThat(verify(cluster)).isEqualTo(new Report(List.of(), 0, 0, 1, 4));

      cluster.storage.delete(records.get(2).key().toKey());
      cluster.wal.delete(records.get(3).location());
      byte[] object = cluster.wal.get(records.get(4).location());
      object[object.length - 1] ^= 1;
      cluster.wal.put(records.get(4).location(), object);
      assertThat(verify(cluster).findings())
          .extracting(Finding::fault, finding -> finding.place().startOffset(), Finding::repair)
          .containsExactly(
              tuple(Fault.INDEX_GAP, 2L, Repair.BY_CLUSTER),
              tuple(Fault.MISSING_OBJECT, 3L, Repair.BY_CLUSTER),
              tuple(Fault.CORRUPT_OBJECT, 4L, Repair.BY_CLUSTER));
    }
  }

  @Test
  void whatUrsaWroteAndCompactedIsSoundUntilAFileIsLost() {
    UrsaVectors vectors = UrsaVectors.assumePresent();
    try (UrsaCluster cluster = new UrsaCluster();
        Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      vectors.replay(cluster, stage -> assertThat(verify(cluster).findings()).as(stage).isEmpty());
      String file =
          warehouse.streams().listAll().stream()
              .flatMap(
                  topic ->
                      topic.logs().stream()
                          .flatMap(
                              log ->
                                  new LogIndex(warehouse.storage(), log)
                                      .records(
                                          TrimMarks.fetch(warehouse.storage(), log),
                                          LogIndex.UNBOUNDED))
                          .flatMap(
                              record ->
                                  UrsaFile.listedIn(record, topic.attachment().compactedFolder())
                                      .stream()))
              .findFirst()
              .orElseThrow()
              .key();
      cluster.compacted.delete(file.substring(file.indexOf('/') + 1));
      assertThat(verify(cluster).findings())
          .extracting(Finding::fault)
          .containsExactly(Fault.MISSING_OBJECT);
    }
  }
}
