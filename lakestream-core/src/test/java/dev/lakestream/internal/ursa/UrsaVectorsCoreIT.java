package dev.lakestream.internal.ursa;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.Lakestream;
import dev.lakestream.api.Log;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.facade.BatchRecord;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.UrsaVectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UrsaVectorsCoreIT {
  private final UrsaVectors vectors = UrsaVectors.assumePresent();

  private static List<String> read(
      Warehouse warehouse, StreamDescriptor stream, int partition, long from, long until) {
    List<String> lines = new ArrayList<>();
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(warehouse.storage(), TrimPolicy.FAIL, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, partition, from, until));
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        for (int row = 0; step.batch() != null && row < step.batch().size(); row++) {
          StreamRecord r = new BatchRecord(stream.log(partition), step.batch(), row);
          lines.add(
              UrsaVectors.line(
                  stream.id().name(),
                  partition,
                  r.offset(),
                  r.timestampMillis(),
                  step.batch().logAppendTime(),
                  r.key(),
                  r.value(),
                  r.headers()));
        }
      }
    }
    return lines;
  }

  @Test
  void everyRecordReadsBackWholeAndInPiecesAtEveryStage() {
    try (UrsaCluster cluster = new UrsaCluster();
        Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      vectors.replay(
          cluster,
          stage -> {
            for (long piece : List.of(1_000_000L, 3L)) {
              List<String> lines = new ArrayList<>();
              for (StreamDescriptor stream : warehouse.streams().listAll()) {
                List<Long> ends = Offsets.latest(warehouse.storage(), stream);
                for (int partition = 0; partition < ends.size(); partition++) {
                  for (long from = 0; from < ends.get(partition); from += piece) {
                    lines.addAll(
                        read(
                            warehouse,
                            stream,
                            partition,
                            from,
                            Math.min(from + piece, ends.get(partition))));
                  }
                }
              }
              assertThat(lines).as(stage).containsExactlyInAnyOrderElementsOf(vectors.expected());
            }
          });
    }
  }

  @Test
  void aRangeThatTheClusterTrimmedAndDeletedIsALossNotDamage() {
    try (UrsaCluster cluster = new UrsaCluster();
        StreamCatalog catalog = Lakestream.open(cluster.options())) {
      vectors.replay(cluster, stage -> {});
      JsonNode swap = vectors.load("compaction.json").get(0);
      long logId = swap.get("logId").asLong();
      Map.Entry<String, List<Long>> topic =
          vectors.topics().entrySet().stream()
              .filter(t -> t.getValue().contains(logId))
              .findFirst()
              .orElseThrow();
      StreamId id = new StreamId("default", topic.getKey());
      int partition = topic.getValue().indexOf(logId);
      long start = swap.get("startOffset").asLong();

      Map<String, String> options = cluster.options();
      options.remove("ursa.compacted");
      try (StreamCatalog walOnly = Lakestream.open(options)) {
        assertFails(INVALID, () -> walOnly.log(id, partition).read(start, 1), "ursa.compacted");
      }

      try (StreamWriter writer = catalog.openWriter(id)) {
        writer.write(Message.of(new byte[1]).withPartition(partition)).join();
      }
      long end = swap.get("endOffset").asLong();
      cluster.trim(logId, end);
      cluster.storage.delete(new Key(swap.get("putKey").asText(), "" + logId));
      Log log = catalog.log(id, partition);
      assertThat(log.firstOffset()).isEqualTo(end);
      assertThat(log.read(end, 1)).extracting(StreamRecord::offset).containsExactly(end);
      assertFails(DATA_LOSS, () -> log.read(start, 1), "trimmed", "offset " + end);
    }
  }
}
