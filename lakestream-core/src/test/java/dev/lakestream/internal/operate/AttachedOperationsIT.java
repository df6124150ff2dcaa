package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.internal.operate.OperateTest.call;
import static dev.lakestream.internal.operate.OperateTest.select;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.UrsaVectors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class AttachedOperationsIT {

  @Test
  void aTopicsIndexIsDescribedAndAllElseIsRefused() {
    try (UrsaCluster cluster = new UrsaCluster();
        Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      cluster.createTopic("t", "A".repeat(22), List.of(4L, 5L), Map.of());
      StreamDescriptor topic = warehouse.streams().load(StreamId.parse("t"));
      try (WalWriter writer = WalWriter.direct(warehouse.storage(), topic, Duration.ofHours(1))) {
        TestWarehouse.append(writer, 0, "a");
        writer.flush();
        TestWarehouse.append(writer, 0, "b", "c");
        writer.flush();
      }
      cluster.trim(4, 1);

      assertThat(
              select(
                  warehouse, "first_offset end_offset wal_sections parquet_bytes", "t$partitions"))
          .containsExactly("1 3 1 null", "0 0 0 null");
      assertThat(select(warehouse, "kind start_offset record_count", "t$objects"))
          .containsExactly("wal 1 2");
      for (String table : List.of("t$cursors", "t$staging")) {
        assertFails(INVALID, () -> select(warehouse, "state", table), table, "attached");
      }
      assertFails(
          INVALID,
          () -> call(warehouse, "trim_stream", Map.of("stream_name", "t", "to_position", "latest")),
          "Cannot call trim_stream",
          "attached");
    }
  }

  @Test
  void whatUrsaWroteAndCompactedCoversEachOffsetOnce() {
    UrsaVectors vectors = UrsaVectors.assumePresent();
    try (UrsaCluster cluster = new UrsaCluster();
        Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      vectors.replay(cluster, stage -> {});
      List<String> kinds = new ArrayList<>();
      for (StreamDescriptor topic : warehouse.streams().listAll()) {
        String table = topic.id().name() + "$objects";
        kinds.addAll(select(warehouse, "kind", table));
        assertThat(
                select(warehouse, "record_count", table).stream().mapToLong(Long::parseLong).sum())
            .isEqualTo(
                Offsets.latest(warehouse.storage(), topic).stream().mapToLong(end -> end).sum());
      }
      assertThat(kinds).contains("wal", "parquet");
    }
  }
}
