package dev.lakestream.e2e.faults;

import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A job with an operator on call. While it is wanted, and Flink has lost it or given it up, it is
 * submitted again from its newest retained checkpoint or savepoint.
 */
final class FlinkJob {
  private static final String UNKNOWN = "UNKNOWN";
  private static final Set<String> ENDED = Set.of("FAILED", "CANCELED", "FINISHED", UNKNOWN);

  private final Run run;
  private final Flink flink;
  private final String name;
  private final Program program;
  private final Path checkpoints;
  private int parallelism;
  private boolean wanted;

  /** It changes only once Flink has had it, so a submission that lands late cannot run twice. */
  private volatile String id = newId();

  private boolean isSubmitted;

  record Program(String jar, String mainClass, List<String> arguments, String checkpointInterval) {}

  FlinkJob(Run run, Flink flink, String name, Program program, Path checkpointDisk)
      throws Exception {
    this.run = run;
    this.flink = flink;
    this.name = name;
    this.program = program;
    checkpoints = Files.createDirectories(checkpointDisk.resolve(name));
    run.repeat(name, 500, this::tend);
  }

  synchronized FlinkJob start(int newParallelism) {
    parallelism = newParallelism;
    wanted = true;
    return this;
  }

  /** Ends the job. If a savepoint is asked for and fails, the job is cancelled all the same. */
  synchronized void stop(boolean withSavepoint) throws IOException, InterruptedException {
    wanted = false;
    if (withSavepoint && !stopWithSavepoint()) {
      run.count("Savepoints that failed");
    }
    run.await(
        name + " to end",
        () -> {
          boolean hasEnded = ENDED.contains(status());
          if (!hasEnded) {
            flink.send("PATCH", path(), Map.of());
          }
          return hasEnded;
        });
    forget();
  }

  synchronized int parallelism() {
    return parallelism;
  }

  void awaitCheckpoints(int count) throws InterruptedException {
    run.await(
        "checkpoints of " + name,
        () -> flink.get(path() + "/checkpoints").ok().at("/counts/completed").asInt() >= count);
  }

  String path() {
    return "jobs/" + id;
  }

  @Override
  public String toString() {
    return name;
  }

  private synchronized void tend() throws IOException, InterruptedException {
    try {
      if (wanted) {
        resumeIfEnded();
      }
    } catch (ConnectException expected) {
      // The JobManager is not back yet.
    }
  }

  private void resumeIfEnded() throws IOException, InterruptedException {
    String status = status();
    isSubmitted |= !status.equals(UNKNOWN);
    if (!ENDED.contains(status)) {
      return;
    }
    if (isSubmitted) {
      String why = status.equals(UNKNOWN) ? "lost with the JobManager" : status;
      run.say("  " + name + " is resumed: " + why);
      run.count("Flink jobs resumed from a retained checkpoint: " + why);
      forget();
    }
    Map<String, Object> request = new HashMap<>();
    request.put("jobId", id);
    request.put("entryClass", program.mainClass);
    request.put("programArgsList", program.arguments);
    request.put("parallelism", parallelism);
    request.put(
        "flinkConfiguration",
        Map.of(
            "pipeline.name",
            name,
            "execution.checkpointing.interval",
            program.checkpointInterval,
            "execution.checkpointing.dir",
            checkpoints.toUri().toString()));
    newestCheckpoint().ifPresent(folder -> request.put("savepointPath", folder.getParent()));
    flink.send("POST", "jars/" + program.jar + "/run", request).ok();
    isSubmitted = true;
  }

  private boolean stopWithSavepoint() throws IOException, InterruptedException {
    Flink.Reply trigger =
        flink.send("POST", path() + "/stop", Map.of("targetDirectory", checkpoints.toString()));
    if (trigger.status() >= 300) {
      return false;
    }
    String result = path() + "/savepoints/" + trigger.body().get("request-id").asText();
    run.await(
        "the savepoint of " + name,
        () -> !flink.get(result).body().at("/status/id").asText().equals("IN_PROGRESS"));
    return flink.get(result).body().at("/operation/location").isTextual();
  }

  private String status() throws IOException, InterruptedException {
    // The list, because Flink logs an error for each question about a job that it does not know.
    return flink
        .get("jobs")
        .ok()
        .get("jobs")
        .valueStream()
        .filter(job -> job.get("id").asText().equals(id))
        .map(job -> job.get("status").asText())
        .findFirst()
        .orElse(UNKNOWN);
  }

  private Optional<File> newestCheckpoint() throws IOException {
    try (Stream<Path> files = Files.walk(checkpoints)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(Path::toFile)
          .max(Comparator.comparingLong(File::lastModified));
    }
  }

  private void forget() {
    id = newId();
    isSubmitted = false;
  }

  private static String newId() {
    return UUID.randomUUID().toString().replace("-", "");
  }
}
