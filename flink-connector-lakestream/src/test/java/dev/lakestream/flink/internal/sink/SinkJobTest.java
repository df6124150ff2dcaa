package dev.lakestream.flink.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LocalFlink;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs jobs from {@link GatedIds} to {@link FaultySink}, one step at a time. */
@Timeout(120)
abstract class SinkJobTest {
  static final StreamId STREAM = StreamId.parse("ids");
  private static final int PARTITIONS = 3;
  private static MiniCluster cluster;
  static InMemoryReporter metrics;

  @TempDir Path folder;
  StreamCatalog catalog;
  WarehouseConfig warehouse;
  JobID job;

  private record Staging(String state) {}

  @BeforeAll
  static void startCluster() throws Exception {
    metrics = InMemoryReporter.createWithRetainedMetrics();
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(metrics.addToConfiguration(LocalFlink.streaming()))
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(8)
                .build());
    cluster.start();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    cluster.close();
  }

  /** A cluster refuses a job id that it has seen. */
  static void restartCluster() throws Exception {
    stopCluster();
    startCluster();
  }

  @BeforeEach
  void openWarehouse() {
    FaultySink.reset();
    GatedIds.allowed = 0;
    GatedIds.failing = false;
    warehouse = WarehouseConfig.of(Map.of("warehouse", folder.resolve("lake").toString()));
    catalog = Lakestream.open(warehouse.toOptions());
    createStream(STREAM);
  }

  @AfterEach
  void closeWarehouse() throws Exception {
    if (job != null && !cluster.getJobStatus(job).get().isGloballyTerminalState()) {
      cancel();
    }
    catalog.close();
  }

  void createStream(StreamId stream) {
    catalog.createStream(
        stream, "id STRING", Map.of("format", "raw", "partitions", String.valueOf(PARTITIONS)));
  }

  /** Checkpoints are on, but happen only when the test asks or the input ends. */
  static Configuration checkpointed() {
    return LocalFlink.streaming()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(10_000));
  }

  FaultySink sink(DeliveryGuarantee guarantee) {
    return new FaultySink(config(SinkStreams.only(STREAM), guarantee, false), id -> "ids");
  }

  SinkConfig config(SinkStreams streams, DeliveryGuarantee guarantee, boolean shuffle) {
    Duration soon = Duration.ofMillis(20);
    return new SinkConfig(warehouse, streams, guarantee, soon, soon, shuffle, null);
  }

  /** Sets no uid, so a restore also shows that the operators' generated ids are stable. */
  static JobGraph graph(Configuration config, Sink<Long> sink, int parallelism, long count) {
    StreamExecutionEnvironment environment = LocalFlink.environment(config);
    environment
        .fromSource(new GatedIds(count), WatermarkStrategy.noWatermarks(), "ids")
        .setParallelism(1)
        .keyBy(id -> id % FaultySink.KEYS, Types.LONG)
        .sinkTo(sink)
        .setParallelism(parallelism);
    return environment.getStreamGraph().getJobGraph();
  }

  void start(JobGraph graph) throws Exception {
    GatedIds.next = -1;
    job = cluster.submitJob(graph).get().getJobID();
  }

  void restore(JobGraph graph, String savepoint) throws Exception {
    graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint, false));
    start(graph);
  }

  /** Returns when the source has emitted every id below the limit and all tasks are running. */
  void emitUpTo(long limit) throws Exception {
    GatedIds.allowed = limit;
    await(() -> !GatedIds.failing && GatedIds.next == limit && allTasksRun());
  }

  private boolean allTasksRun() throws Exception {
    AccessExecutionGraph graph = cluster.getExecutionGraph(job).get();
    for (var task : graph.getAllExecutionVertices()) {
      if (task.getExecutionState() != ExecutionState.RUNNING) {
        return false;
      }
    }
    return true;
  }

  void runToEnd() throws Exception {
    GatedIds.allowed = Long.MAX_VALUE;
    awaitEnd();
  }

  /** Throws the job's failure, if it has one. */
  void awaitEnd() throws Exception {
    cluster.requestJobResult(job).get().toJobExecutionResult(getClass().getClassLoader());
  }

  String checkpoint() throws Exception {
    return cluster.triggerCheckpoint(job).get();
  }

  /** Writers prepare their transactions, but Flink commits nothing for such a savepoint. */
  String savepoint() throws Exception {
    return cluster.triggerSavepoint(job, savepoints(), false, SavepointFormatType.CANONICAL).get();
  }

  String stopWithSavepoint(boolean drain) throws Exception {
    String path =
        cluster.stopWithSavepoint(job, savepoints(), drain, SavepointFormatType.CANONICAL).get();
    awaitEnd();
    return path;
  }

  private String savepoints() {
    return folder.resolve("savepoints").toUri().toString();
  }

  void cancel() throws Exception {
    cluster.cancelJob(job).get();
    cluster.requestJobResult(job).get();
  }

  void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      if (cluster.getJobStatus(job).get().isGloballyTerminalState()) {
        awaitEnd();
        throw new AssertionError("The job ended early");
      }
      Thread.sleep(10);
    }
  }

  void awaitVisible(int count) throws Exception {
    await(() -> visible().size() >= count);
  }

  List<Long> visible() {
    return visible(STREAM);
  }

  List<Long> visible(StreamId stream) {
    return IntStream.range(0, catalog.loadStream(stream).partitionCount())
        .mapToObj(partition -> visible(stream, partition))
        .flatMap(List::stream)
        .toList();
  }

  List<Long> visible(StreamId stream, int partition) {
    return catalog.log(stream, partition).read(0, 1_000_000).stream()
        .map(record -> Long.valueOf(new String(record.value(), UTF_8)))
        .toList();
  }

  /** The stream holds just these ids, and each key's are in this order. */
  void assertVisible(LongStream... runs) {
    assertVisible(STREAM, runs);
  }

  void assertVisible(StreamId stream, LongStream... runs) {
    assertThat(byKey(visible(stream).stream()))
        .isEqualTo(byKey(Stream.of(runs).flatMap(LongStream::boxed)));
  }

  private static Map<Long, List<Long>> byKey(Stream<Long> ids) {
    return ids.collect(Collectors.groupingBy(id -> id % FaultySink.KEYS));
  }

  /** Counts the transactions that are neither committed nor given up. */
  long openTransactions() {
    return openTransactions(STREAM);
  }

  long openTransactions(StreamId stream) {
    try (Warehouse opened = Warehouse.open(warehouse)) {
      return new Documents<>(opened.storage(), Staging.class)
          .children("/lakestream/staging/" + opened.streams().load(stream).incarnation()).stream()
              .filter(stored -> !stored.value().state().matches("ABORTED|FINISHED"))
              .count();
    }
  }
}
