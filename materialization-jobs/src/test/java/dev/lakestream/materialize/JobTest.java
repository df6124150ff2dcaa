package dev.lakestream.materialize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cluster for each class, a warehouse for each test, and ways to run the job on them. */
@Timeout(120)
abstract class JobTest {
  static final String INTERVAL = "execution.checkpointing.interval";
  static final Map<String, String> DETACHED =
      Map.of("execution.attached", "false", INTERVAL, "200 ms");
  static final Map<String, String> DETACHED_WITH_MANUAL_CHECKPOINTS =
      Map.of("execution.attached", "false", INTERVAL, "10000 h");

  static TestCluster cluster;

  final ByteArrayOutputStream progress = new ByteArrayOutputStream();
  @TempDir Path folder;
  TestLake lake;

  @BeforeAll
  static void startCluster() throws Exception {
    cluster = new TestCluster();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    cluster.close();
  }

  @BeforeEach
  void openLake() {
    ScriptedCatalog.reset();
    lake = new TestLake(folder.resolve("lake"));
  }

  @AfterEach
  void closeLake() throws Exception {
    cluster.cancelJobs();
    lake.close();
  }

  static Map<String, String> restoring(String checkpoint) {
    Map<String, String> settings = new HashMap<>(DETACHED);
    settings.put("execution.state-recovery.path", checkpoint);
    return settings;
  }

  /** Gives the test another warehouse, with these options. */
  void useLake(Map<String, String> options) throws IOException {
    lake.close();
    lake = new TestLake(folder.resolve("other"), options);
  }

  StreamId filled(String name, Map<String, String> options) {
    StreamId stream = lake.create(name, options);
    lake.write(stream, 0, 300);
    return stream;
  }

  void run(Map<String, String> flinkSettings, String... args) throws Exception {
    Stream<String> options =
        lake.options.entrySet().stream()
            .flatMap(
                option ->
                    option.getKey().equals("warehouse")
                        ? Stream.of("--warehouse", option.getValue())
                        : Stream.of("--option", option.getKey() + "=" + option.getValue()));
    MaterializeJob.parse(Stream.concat(options, Stream.of(args)).toArray(String[]::new))
        .run(cluster.environment(flinkSettings), new PrintStream(progress, true, UTF_8));
  }

  List<String> progressLines() {
    return progress.toString(UTF_8).lines().toList();
  }

  void checkpointUntilRows(StreamId stream, int rows) throws Exception {
    await(
        () -> {
          cluster.tryCheckpoint();
          return lake.tableRows(stream) >= rows;
        });
  }

  static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(cluster.liveJobs()).isNotEmpty();
      Thread.sleep(200);
    }
  }
}
