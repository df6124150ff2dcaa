package dev.lakestream.bench.flink;

import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A Flink cluster in this JVM that runs all its jobs. They are handed over directly, because
 * Flink's REST client polls for a job's end and would add up to two seconds.
 */
final class SessionCluster implements PipelineExecutorServiceLoader, PipelineExecutorFactory {
  static final int PARALLELISM = 2;

  private static final String NAME = "session";

  private final Configuration settings = new Configuration();
  private final MiniCluster cluster;

  SessionCluster() throws Exception {
    settings.setString("parallelism.default", Integer.toString(PARALLELISM));
    settings.setString("table.exec.resource.default-parallelism", Integer.toString(PARALLELISM));
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("restart-strategy.type", "none");
    settings.setString(
        "execution.checkpointing.dir", Files.createTempDirectory("checkpoints").toUri().toString());
    settings.setString("rest.bind-port", "0");
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> settings.setString(key, "127.0.0.1"));
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(PARALLELISM)
                .build());
    cluster.start();
  }

  /** One whose {@code execute} waits for the job's end. */
  StreamExecutionEnvironment attached() {
    return environment(true);
  }

  StreamExecutionEnvironment detached() {
    return environment(false);
  }

  private StreamExecutionEnvironment environment(boolean attached) {
    Configuration job = new Configuration(settings);
    job.setString("execution.target", NAME);
    job.setString("execution.attached", Boolean.toString(attached));
    return new StreamExecutionEnvironment(this, job, getClass().getClassLoader());
  }

  void cancelRunningJob() throws Exception {
    List<JobID> running =
        cluster.listJobs().get().stream()
            .filter(job -> !job.getJobState().isGloballyTerminalState())
            .map(JobStatusMessage::getJobId)
            .toList();
    if (running.size() != 1) {
      throw new IllegalStateException("One job should be running, but these are: " + running);
    }
    cluster.cancelJob(running.get(0)).get();
    cluster.requestJobResult(running.get(0)).get();
  }

  @Override
  public PipelineExecutor getExecutor(Configuration unused) {
    return (pipeline, job, classLoader) ->
        cluster
            .submitJob(PipelineExecutorUtils.getStreamGraph(pipeline, job))
            .thenApply(
                submitted ->
                    new MiniClusterJobClient(
                        submitted.getJobID(),
                        cluster,
                        classLoader,
                        MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
  }

  @Override
  public PipelineExecutorFactory getExecutorFactory(Configuration unused) {
    return this;
  }

  @Override
  public Stream<String> getExecutorNames() {
    return Stream.of(NAME);
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public boolean isCompatibleWith(Configuration unused) {
    return true;
  }
}
