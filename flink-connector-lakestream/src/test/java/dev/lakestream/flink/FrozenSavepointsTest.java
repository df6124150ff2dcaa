package dev.lakestream.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.Frozen;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each release's savepoints of a DataStream job and of a SQL job. Both had read 100 records, and
 * prepared them in transactions that were not yet committed.
 */
@Timeout(180)
class FrozenSavepointsTest {
  /** Each writes the stream of its name. */
  private static final List<String> JOBS = List.of("by_java", "by_sql");

  @TempDir Path folder;

  static List<Path> releases() throws IOException {
    return Frozen.all("savepoints");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aRestoredJobCommitsWhatWasPendingAndReadsOn(Path zip) throws Exception {
    Frozen.thaw(zip, folder);
    try (TestLake lake = new TestLake(folder.resolve("warehouse"))) {
      lake.writeIds("ids", 100, 200, 2);
      for (String name : JOBS) {
        assertThat(values(lake, name)).isEmpty();
        Configuration config =
            checkpointedEvery(Duration.ofMillis(100))
                .set(StateRecoveryOptions.SAVEPOINT_PATH, folder.resolve(name).toString());
        // Without the savepoint's offsets, it would read nothing.
        JobClient job = start(name, config, lake, "latest-offset");
        while (!values(lake, name).containsAll(List.of("{\"id\":198}", "{\"id\":199}"))) {
          job.getJobExecutionResult().getNow(null);
          Thread.sleep(50);
        }
        cancel(job);

        assertThat(values(lake, name))
            .containsExactlyInAnyOrderElementsOf(
                IntStream.range(0, 200).mapToObj(id -> "{\"id\":" + id + "}").toList());
      }
    }
  }

  @Frozen.Maker
  void freeze() throws Exception {
    try (TestLake lake = new TestLake(folder.resolve("warehouse"))) {
      lake.create("ids", "id BIGINT", Map.of("partitions", "2", "table.formats", "none"));
      lake.writeIds("ids", 0, 100, 2);
      for (String name : JOBS) {
        lake.create(name, "id BIGINT", Map.of("partitions", "1", "table.formats", "none"));
        JobClient job =
            start(name, checkpointedEvery(Duration.ofDays(10_000)), lake, "earliest-offset");
        Thread.sleep(15_000);
        String savepoint =
            job.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL).get();
        cancel(job);
        Files.move(Path.of(URI.create(savepoint)), folder.resolve(name));
      }
      try (var staged = Files.walk(lake.folder.resolve("wal/staged"))) {
        assertThat(staged.filter(file -> file.endsWith("manifest"))).hasSize(4);
      }
    }
    Frozen.freeze(folder, "savepoints");
  }

  private static JobClient start(String name, Configuration config, TestLake lake, String startup)
      throws Exception {
    if (name.equals("by_sql")) {
      return LocalFlink.lake(config, lake.folder)
          .executeSql(
              "INSERT INTO by_sql SELECT * FROM ids /*+ OPTIONS('scan.startup.mode' = '%s') */"
                  .formatted(startup))
          .getJobClient()
          .orElseThrow();
    }
    StreamExecutionEnvironment flink = LocalFlink.environment(config);
    LakestreamSource<String> source =
        LakestreamSource.<String>builder()
            .setWarehouse(lake.folder.toString())
            .setStreams("ids")
            .setStartingOffsets(
                startup.equals("latest-offset")
                    ? OffsetsInitializer.latest()
                    : OffsetsInitializer.earliest())
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    LakestreamSink<String> sink =
        LakestreamSink.<String>builder()
            .setWarehouse(lake.folder.toString())
            .setStream(name)
            .setValueSerializationSchema(new SimpleStringSchema())
            .build();
    flink
        .fromSource(source, WatermarkStrategy.noWatermarks(), "ids")
        .uid("in")
        .sinkTo(sink)
        .uid("out");
    return flink.executeAsync();
  }

  private static Configuration checkpointedEvery(Duration interval) {
    return LocalFlink.streaming().set(CheckpointingOptions.CHECKPOINTING_INTERVAL, interval);
  }

  private static void cancel(JobClient job) throws Exception {
    var end = job.getJobExecutionResult().exceptionally(cancelled -> null);
    job.cancel().get();
    end.get();
  }

  private static List<String> values(TestLake lake, String stream) {
    return lake.log(stream, 0).read(0, 1000).stream()
        .map(record -> new String(record.value(), UTF_8))
        .toList();
  }
}
