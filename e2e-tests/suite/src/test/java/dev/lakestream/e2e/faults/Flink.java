package dev.lakestream.e2e.faults;

import static java.net.http.HttpRequest.BodyPublishers.ofString;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.e2e.Bundle;
import dev.lakestream.e2e.Command;
import dev.lakestream.e2e.FlinkCluster;
import dev.lakestream.e2e.Jars;
import dev.lakestream.e2e.JvmOptions;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * A standalone Flink that notices a loss quickly. Either of its TaskManagers has room for all jobs,
 * so the other is a spare. It has no high availability: a new JobManager knows no jobs.
 */
final class Flink {
  static final String LOAD_JAR = "load.jar";
  static final String MATERIALIZER_JAR = "materializer.jar";

  static final String JVM_OPTIONS = JvmOptions.UNVERIFIED + " -XX:-UsePerfData";

  private static final String ID = "{id}";
  private static final String SETTINGS =
      """
      env.java.opts.all: %s --add-opens=java.base/java.lang=ALL-UNNAMED \
      --add-opens=java.base/java.util=ALL-UNNAMED -Djava.io.tmpdir=%s/tmp \
      -Dpekko.remote.classic.startup-timeout=2m -Dpekko.logger-startup-timeout=2m
      web.upload.dir: %2$s
      heartbeat.interval: 1 s
      heartbeat.timeout: %d s
      heartbeat.rpc-failure-threshold: 1
      cluster.registration.max-timeout: 2 s
      cluster.registration.error-delay: 500 ms
      cluster.registration.refused-registration-delay: 500 ms
      classloader.parent-first-patterns.additional: org.sqlite
      jobmanager.memory.process.size: 1500m
      jobmanager.memory.jvm-metaspace.size: 640m
      rest.server.numThreads: 12
      pekko.ask.timeout: 1 min
      pekko.lookup.timeout: 1 min
      taskmanager.memory.process.size: 1900m
      taskmanager.memory.jvm-metaspace.size: 640m
      taskmanager.memory.managed.size: 16m
      taskmanager.memory.network.max: 64m
      taskmanager.numberOfTaskSlots: 32
      taskmanager.load-balance.mode: SLOTS
      taskmanager.slot.timeout: 30 s
      restart-strategy.type: fixed-delay
      restart-strategy.fixed-delay.attempts: 1000000
      restart-strategy.fixed-delay.delay: 500 ms
      execution.checkpointing.timeout: 1 min
      execution.checkpointing.tolerable-failed-checkpoints: 2
      execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
      """;

  /** Only to the console, which is kept, and without what libraries say at each commit. */
  private static final String LOGGING =
      """
      rootLogger.level = INFO
      rootLogger.appenderRef.console.ref = console
      appender.console.name = console
      appender.console.type = CONSOLE
      appender.console.layout.type = PatternLayout
      appender.console.layout.pattern = %d{HH:mm:ss,SSS} %-5p %c{1} - %m%n
      logger.metrics.name = org.apache.flink.metrics
      logger.metrics.level = ERROR
      logger.delta.name = dev.lakestream.shaded.job.io.delta
      logger.delta.level = ERROR
      logger.libraries.name = dev.lakestream.shaded.job.org
      logger.libraries.level = WARN
      """;

  final long heartbeatTimeoutMillis;
  final Service jobManager;
  final List<Service> taskManagers = new ArrayList<>();

  private final Run run;
  private final FlinkCluster cluster;
  private final Map<String, List<String>> javaCommands = new ConcurrentHashMap<>();
  private final ObjectMapper json = new ObjectMapper();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** An answer of Flink's REST API. */
  record Reply(int status, JsonNode body) {
    JsonNode ok() throws IOException {
      if (status >= 300) {
        List<String> causes =
            body.toString()
                .replace("\\n", "\n")
                .lines()
                .filter(line -> !line.startsWith("\\t"))
                .toList();
        throw new IOException("Flink answered " + status + ": " + String.join(" ", causes));
      }
      return body;
    }
  }

  Flink(Run run, int heartbeatSeconds) throws Exception {
    this.run = run;
    heartbeatTimeoutMillis = heartbeatSeconds * 1000L;
    Path home = run.folder.resolve("flink");
    cluster =
        new FlinkCluster(
            home,
            SETTINGS
                .formatted(JVM_OPTIONS, home, heartbeatSeconds)
                .lines()
                .map(line -> line.split(": ", 2))
                .collect(Collectors.toMap(setting -> setting[0], setting -> setting[1])));
    Files.writeString(home.resolve("conf/log4j-console.properties"), LOGGING);
    Path uploads = Files.createDirectories(home.resolve("flink-web-upload"));
    Files.createSymbolicLink(uploads.resolve(LOAD_JAR), Jars.programs());
    Files.createSymbolicLink(uploads.resolve(MATERIALIZER_JAR), Bundle.JOB.jar());
    jobManager = start("jobmanager", "jobmanager");
    taskManagers.add(start("taskmanager", "taskmanager-a"));
    taskManagers.add(start("taskmanager", "taskmanager-b"));
  }

  Reply get(String path) throws IOException, InterruptedException {
    return send("GET", path, Map.of());
  }

  Reply send(String method, String path, Map<String, ?> body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(cluster.rest(path))
            .method(method, ofString(body.isEmpty() ? "" : json.writeValueAsString(body)))
            .timeout(Duration.ofMinutes(2))
            .build();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    return new Reply(response.statusCode(), Command.json(response.body()));
  }

  /**
   * Waits for the cluster, and notes the commands that its scripts came to. Restarts use those,
   * because a script runs several JVMs of its own, for seconds, only to read the configuration.
   */
  void awaitStart() throws IOException, InterruptedException {
    awaitTaskManagers();
    for (Service service : List.of(jobManager, taskManagers.get(0), taskManagers.get(1))) {
      Service.Life life = service.current();
      javaCommands.put(
          service.name, life.command().stream().map(word -> word.replace(life.id, ID)).toList());
    }
  }

  private void awaitTaskManagers() throws InterruptedException {
    run.await(
        "both TaskManagers",
        () -> {
          List<String> ids = get("taskmanagers").ok().findValuesAsText("id");
          return taskManagers.stream().allMatch(service -> ids.contains(service.current().id));
        });
  }

  /** A TaskManager that runs a part of that job, once the other is ready to take over. */
  Service taskManagerOf(FlinkJob job, Random random) throws InterruptedException {
    awaitTaskManagers();
    List<Service> hosts = new ArrayList<>();
    run.await(
        "a running task of " + job,
        () -> {
          String vertices = job.path() + "/vertices/";
          String vertex = get(job.path()).ok().at("/vertices/0/id").asText();
          List<String> ids = get(vertices + vertex).ok().findValuesAsText("taskmanager-id");
          return hosts.addAll(
              taskManagers.stream().filter(service -> ids.contains(service.current().id)).toList());
        });
    return hosts.get(random.nextInt(hosts.size()));
  }

  private Service start(String role, String name) throws Exception {
    return Service.start(
        run,
        name,
        (id, logs, temp) -> {
          List<String> known = javaCommands.get(name);
          if (known != null) {
            List<String> command = known.stream().map(word -> word.replace(ID, id)).toList();
            return new Command(temp, Map.of(), command, logs);
          }
          List<String> arguments =
              List.of(
                  "start-foreground",
                  "-D",
                  "io.tmp.dirs=" + temp,
                  "-D",
                  role + ".resource-id=" + id);
          return cluster.command(role + ".sh", arguments, logs);
        });
  }
}
