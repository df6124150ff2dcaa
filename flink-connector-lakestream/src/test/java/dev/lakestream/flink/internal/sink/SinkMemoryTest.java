package dev.lakestream.flink.internal.sink;

import static java.util.stream.LongStream.range;
import static org.apache.flink.connector.base.DeliveryGuarantee.AT_LEAST_ONCE;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LocalFlink;
import dev.lakestream.flink.StreamSelector;
import dev.lakestream.testing.JavaProcess;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One writer subtask, and all of Flink, in a heap of 256 MB that each job's records exceed. */
class SinkMemoryTest {
  private static final int RECORDS = 72_000;
  private static final int RECORD_BYTES = 4096;
  private static final int STREAMS = 60;

  @Test
  @Timeout(600)
  void aThousandPartitionsOrManyStreamsFitInASmallHeap(@TempDir Path folder) throws Exception {
    Path warehouse = folder.resolve("lake");
    Path output = folder.resolve("output");
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse.toString()))) {
      create(catalog, "wide", 1000);
      for (int i = 0; i < STREAMS; i++) {
        create(catalog, "narrow" + i, 1);
      }

      Process jobs =
          JavaProcess.of(SinkMemoryTest.class, warehouse.toString())
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        assertThat(jobs.waitFor()).as(Files.readString(output)).isZero();
      } finally {
        jobs.destroyForcibly();
      }

      assertThat(
              range(0, 1000)
                  .map(i -> catalog.log(StreamId.parse("wide"), (int) i).endOffset())
                  .sum())
          .isEqualTo(2 * RECORDS);
      assertThat(
              range(0, STREAMS).map(i -> catalog.log(StreamId.parse("narrow" + i), 0).endOffset()))
          .containsOnly(2L * RECORDS / STREAMS);
      // This stream's writer was finished early several times in each job.
      assertThat(catalog.log(StreamId.parse("narrow7"), 0).read(0, 2 * RECORDS / STREAMS))
          .map(record -> ByteBuffer.wrap(record.key()).getLong())
          .isEqualTo(
              range(0, 2 * RECORDS)
                  .map(id -> id % RECORDS)
                  .filter(id -> id % STREAMS == 7)
                  .boxed()
                  .toList());
    }
  }

  private static void create(StreamCatalog catalog, String name, int partitions) {
    catalog.createStream(
        StreamId.parse(name),
        "payload BYTES",
        Map.of("format", "raw", "partitions", "" + partitions, "table.formats", "none"));
  }

  /** First all partitions at once, then one after another, which spares most index writes. */
  private static int partitionOf(long id) {
    return (int) (id < 4000 ? id % 1000 : id * 1000 / RECORDS);
  }

  private static byte[] incompressible(long id) {
    byte[] bytes = new byte[RECORD_BYTES];
    new SplittableRandom(id).nextBytes(bytes);
    return bytes;
  }

  public static void main(String[] args) throws Exception {
    List<StreamSelector<Long>> selectors = List.of(id -> "wide", id -> "narrow" + id % STREAMS);
    for (DeliveryGuarantee guarantee : List.of(AT_LEAST_ONCE, EXACTLY_ONCE)) {
      for (StreamSelector<Long> selector : selectors) {
        StreamExecutionEnvironment environment = LocalFlink.environment(LocalFlink.streaming());
        environment.setParallelism(1);
        environment
            .fromSequence(0, RECORDS - 1)
            .sinkTo(
                LakestreamSink.<Long>builder()
                    .setWarehouse(args[0])
                    .setStreamSelector(selector)
                    .setPartitioner((id, key, value, stream, all) -> partitionOf(id) % all.length)
                    .setKeySerializationSchema(id -> ByteBuffer.allocate(8).putLong(id).array())
                    .setValueSerializationSchema(SinkMemoryTest::incompressible)
                    .setDeliveryGuarantee(guarantee)
                    // Only the bounds on memory may empty the buffers.
                    .setFlushInterval(Duration.ofHours(1))
                    .build());
        environment.execute();
      }
    }
  }
}
