package dev.lakestream.materialize;

import dev.lakestream.api.StreamId;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Reference;

/** A Flink cluster that takes jobs over REST, as it does from {@code flink run}. */
final class TestCluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Map<String, Counter> COUNTERS = new ConcurrentHashMap<>();

  private static final Map<String, Metric> BY_STREAM = new ConcurrentHashMap<>();

  /** Each cluster would otherwise unpack, load and compile Pekko again. */
  private static final RpcSystem RPC = RpcSystem.load();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(RPC::close));
  }

  private final MiniCluster cluster;
  private int taskManager;

  /** Keeps the newest total of each name, and the metrics of streams while they are registered. */
  public static final class Counters implements MetricReporterFactory, MetricReporter {
    @Override
    public MetricReporter createMetricReporter(Properties properties) {
      return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
      if (group.getMetricIdentifier(name).endsWith(".lakestream." + name)) {
        COUNTERS.put(group.getAllVariables().get("<subtask_index>") + name, (Counter) metric);
      } else if (group.getAllVariables().containsKey("<stream>")) {
        BY_STREAM.put(group.getAllVariables().get("<stream>") + " " + name, metric);
      } else if (group.getAllVariables().containsKey("<copy>")) {
        BY_STREAM.put(group.getAllVariables().get("<copy>") + " " + name, metric);
      }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
      BY_STREAM.values().remove(metric);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
  }

  TestCluster() throws Exception {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> settings.put(key, LOOPBACK));
    settings.put("rest.bind-port", "0");
    settings.put("metrics.reporter.test.factory.class", Counters.class.getName());
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings))
                .setNumSlotsPerTaskManager(4)
                .build(),
            () -> Reference.borrowed(RPC));
    cluster.start();
  }

  StreamExecutionEnvironment environment(Map<String, String> more) throws Exception {
    Map<String, String> settings = new HashMap<>();
    settings.put("execution.target", "remote");
    settings.put("execution.attached", "true");
    settings.put("rest.address", LOOPBACK);
    settings.put("rest.port", Integer.toString(cluster.getRestAddress().get().getPort()));
    settings.put("parallelism.default", "2");
    settings.put("pipeline.generic-types", "false");
    settings.putAll(more);
    return new StreamExecutionEnvironment(Configuration.fromMap(settings));
  }

  /** The sum over the subtasks of the latest job. */
  long counter(String name) {
    return Stream.of("0" + name, "1" + name)
        .map(COUNTERS::get)
        .filter(Objects::nonNull)
        .mapToLong(Counter::getCount)
        .sum();
  }

  /** -1 if there is no such metric. */
  long metric(StreamId stream, String name) {
    return metric(stream.toString(), name);
  }

  /** The same for a copy, which is given as {@code stream/name}. */
  long metric(String owner, String name) {
    Metric metric = BY_STREAM.get(owner + " " + name);
    if (metric instanceof Gauge<?> gauge) {
      return (Long) gauge.getValue();
    }
    return metric == null ? -1 : ((Counter) metric).getCount();
  }

  /** Returns its path. */
  String checkpoint() throws Exception {
    return cluster.triggerCheckpoint(liveJobs().get(0)).get();
  }

  /** Flink does not tell the job that it is complete, so nothing is committed. */
  String savepoint(Path folder) throws Exception {
    return cluster
        .triggerSavepoint(
            liveJobs().get(0), folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .get();
  }

  /** Fails every task, but not the enumerator. */
  void replaceTaskManager() throws Exception {
    cluster.terminateTaskManager(taskManager++).get();
    cluster.startTaskManager();
  }

  /** Takes a checkpoint of each job, unless it is restarting. */
  void tryCheckpoint() throws Exception {
    for (JobID job : liveJobs()) {
      cluster.triggerCheckpoint(job).exceptionally(restarting -> "").get();
    }
  }

  String stopWithSavepoint(Path folder) throws Exception {
    return cluster
        .stopWithSavepoint(
            liveJobs().get(0), folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .get();
  }

  void cancelJobs() throws Exception {
    for (JobID job : liveJobs()) {
      cluster.cancelJob(job).get();
      cluster.requestJobResult(job).get();
    }
    COUNTERS.clear();
  }

  List<JobID> liveJobs() throws Exception {
    return cluster.listJobs().get().stream()
        .filter(job -> !job.getJobState().isGloballyTerminalState())
        .map(JobStatusMessage::getJobId)
        .toList();
  }

  @Override
  public void close() throws Exception {
    cluster.close();
  }
}
