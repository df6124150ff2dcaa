package dev.lakestream.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import dev.lakestream.testing.JavaProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SourceMemoryTest extends LakeTest {
  private static final int PARTITIONS = 1000;
  private static final int RECORDS_PER_HALF = 20;
  private static final int VALUE_BYTES = 16 << 10;

  /** Reads all of the stream in one subtask, with alignment, and prints how much that was. */
  public static final class Reader {
    private Reader() {}

    public static void main(String[] args) throws Exception {
      LakestreamSource<String> source =
          LakestreamSource.<String>builder()
              .setWarehouse(args[0])
              .setStreams("t")
              .setBounded(OffsetsInitializer.latest())
              .setValueOnlyDeserializer(new SimpleStringSchema())
              .build();
      WatermarkStrategy<String> aligned =
          WatermarkStrategy.<String>forMonotonousTimestamps()
              .withWatermarkAlignment(
                  "group", Duration.ofSeconds(RECORDS_PER_HALF / 2), Duration.ofMillis(20));
      Configuration config =
          LocalFlink.streaming()
              .set(CoreOptions.DEFAULT_PARALLELISM, 1)
              .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(10));
      List<Integer> lengths =
          LocalFlink.environment(config)
              .fromSource(source, aligned, "source")
              .map(String::length)
              .returns(Types.INT)
              .executeAndCollect(4 * PARTITIONS * RECORDS_PER_HALF);
      System.out.println(lengths.stream().mapToLong(length -> length).sum());
    }
  }

  private void writeHalf(int firstSecond) {
    Message message = TestLake.text("x".repeat(VALUE_BYTES));
    lake.write(
        "t",
        IntStream.range(0, PARTITIONS * RECORDS_PER_HALF)
            .mapToObj(
                i ->
                    message
                        .withPartition(i / RECORDS_PER_HALF)
                        .withTimestamp((firstSecond + i % RECORDS_PER_HALF) * 1000L))
            .toList());
  }

  @Test
  void oneReaderOfAThousandPartitionsWithMoreDataThanHeapRunsIn512Megabytes(@TempDir Path logs)
      throws Exception {
    lake.create(
        "t",
        "text STRING",
        Map.of(
            "format", "raw", "partitions", Integer.toString(PARTITIONS), "table.formats", "none"));
    writeHalf(0);
    lake.compact("t");
    writeHalf(RECORDS_PER_HALF);

    ProcessBuilder command = JavaProcess.of(Reader.class, lake.folder.toString());
    command.command().removeIf(argument -> argument.startsWith("-Xmx"));
    command
        .command()
        .addAll(
            1,
            List.of(
                "-Xmx512m",
                "-XX:+ExitOnOutOfMemoryError",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"));
    Path log = logs.resolve("reader.log");
    Process reader = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(reader.waitFor()).as(Files.readString(log)).isZero();
      assertThat(Files.readAllLines(log))
          .contains(Long.toString(2L * PARTITIONS * RECORDS_PER_HALF * VALUE_BYTES));
    } finally {
      reader.destroyForcibly();
    }
  }
}
