package dev.lakestream.e2e;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.testing.servers.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A standalone Flink from the distribution's own scripts, with our bundle added to its lib. */
public final class FlinkCluster implements AutoCloseable {
  private static final int TASK_MANAGERS = 2;

  private final Path home;
  private final int restPort;
  private final List<Command> daemons = new ArrayList<>();

  FlinkCluster(Path home) throws IOException {
    this(home, Map.of());
  }

  /**
   * Lays the cluster out in that folder. The installed distribution is only read.
   *
   * @param settings are added to the usual configuration, or replace parts of it
   */
  public FlinkCluster(Path home, Map<String, String> settings) throws IOException {
    this.home = home;
    Path stock = Programs.require("flink");
    for (String part : List.of("bin", "conf", "lib", "opt")) {
      Path folder = Files.createDirectories(home.resolve(part));
      try (Stream<Path> files = Files.list(stock.resolve(part))) {
        for (Path file : files.toList()) {
          if (file.toString().endsWith(".jar")) {
            Files.createSymbolicLink(folder.resolve(file.getFileName()), file);
          } else {
            Files.copy(file, folder.resolve(file.getFileName()), COPY_ATTRIBUTES);
          }
        }
      }
    }
    Files.createSymbolicLink(home.resolve("lib/lakestream.jar"), Bundle.FLINK.jar());
    Files.createDirectories(logs());
    Files.createDirectories(home.resolve("tmp"));
    List<Integer> ports = TestServers.freePorts(2);
    restPort = ports.get(0);
    // With soft references cleared at once, one collection unloads all that can be unloaded.
    String usual =
        """
        env.java.opts.all: %6$s -XX:SoftRefLRUPolicyMSPerMB=0 \
        -Djava.io.tmpdir=%1$s/tmp --add-opens=java.base/java.lang=ALL-UNNAMED \
        --add-opens=java.base/java.util=ALL-UNNAMED
        env.java.opts.client: -Xmx512m
        env.pid.dir: %1$s/pids
        jobmanager.bind-host: %2$s
        jobmanager.rpc.address: %2$s
        jobmanager.rpc.port: %4$d
        jobmanager.memory.process.size: 900m
        taskmanager.bind-host: %2$s
        taskmanager.host: %2$s
        taskmanager.memory.process.size: 1100m
        taskmanager.memory.managed.size: 128m
        rest.address: %2$s
        rest.bind-address: %2$s
        rest.port: %3$d
        sql-gateway.endpoint.rest.bind-address: %2$s
        parallelism.default: %5$d
        restart-strategy.type: none
        """
            .formatted(home, LOOPBACK, restPort, ports.get(1), TASK_MANAGERS, JvmOptions.QUICK);
    Stream<String> kept =
        usual.lines().filter(line -> !settings.containsKey(line.split(":", 2)[0]));
    Stream<String> added = settings.keySet().stream().map(key -> key + ": " + settings.get(key));
    Files.write(home.resolve("conf/config.yaml"), Stream.concat(kept, added).toList());
  }

  void start() throws IOException, InterruptedException {
    daemons.add(command("jobmanager.sh", List.of("start-foreground")));
    for (int i = 0; i < TASK_MANAGERS; i++) {
      daemons.add(command("taskmanager.sh", List.of("start-foreground")));
    }
    Eventually.passes(
        () -> assertThat(get("overview").get("slots-total").asInt()).isEqualTo(TASK_MANAGERS));
  }

  /** What the SQL client prints for the script. It does not print {@code setUp}. */
  String sql(String setUp, String script) throws IOException, InterruptedException {
    Path first = Files.writeString(Files.createTempFile(home, "set-up", ".sql"), setUp);
    Path second = Files.writeString(Files.createTempFile(home, "script", ".sql"), script);
    String history = home.resolve("history").toString();
    List<String> arguments = List.of("-i", "" + first, "-f", "" + second, "--history", history);
    Command.Outcome outcome = command("sql-client.sh", arguments).await().succeeded();
    // The client's exit code is 0 also after a statement has failed.
    assertThat(outcome.out()).doesNotContain("[ERROR]", "Failed to initialize");
    return outcome.out();
  }

  Command.Outcome run(Path jar, List<String> arguments) throws IOException, InterruptedException {
    List<String> all = new ArrayList<>(List.of("run", jar.toString()));
    all.addAll(arguments);
    return command("flink", all).await();
  }

  public URI rest(String path) {
    return URI.create("http://" + LOOPBACK + ":" + restPort + "/" + path);
  }

  JsonNode get(String path) throws IOException {
    try (InputStream in = rest(path).toURL().openStream()) {
      return Command.json(new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  /** Each thread of the JobManager and the TaskManagers: its name, then its stack. */
  List<String> threads() throws IOException {
    List<String> processes = new ArrayList<>(List.of("jobmanager"));
    get("taskmanagers").findValuesAsText("id").forEach(id -> processes.add("taskmanagers/" + id));
    assertThat(processes).hasSize(daemons.size());
    List<String> threads = new ArrayList<>();
    for (String process : processes) {
      threads.addAll(get(process + "/thread-dump").findValuesAsText("stringifiedThreadInfo"));
    }
    return threads;
  }

  /** The classes that the JobManager holds after a garbage collection. */
  List<String> jobManagerClasses() throws IOException, InterruptedException {
    Command jobManager = daemons.get(0);
    jcmd(jobManager, "GC.run");
    return jcmd(jobManager, "VM.class_hierarchy")
        .lines()
        .map(line -> line.replaceFirst("^[-| ]+", ""))
        .toList();
  }

  Path logs() {
    return home.resolve("log");
  }

  @Override
  public void close() {
    daemons.forEach(Command::close);
  }

  private String jcmd(Command daemon, String request) throws IOException, InterruptedException {
    List<String> command = List.of(Jars.jdk("jcmd"), Long.toString(daemon.pid()), request);
    return new Command(home, Map.of(), command).await().succeeded().out();
  }

  private Command command(String script, List<String> arguments) throws IOException {
    return command(script, arguments, Command.newLogFolder());
  }

  /** Starts one of the distribution's scripts. Closing the cluster does not end it. */
  public Command command(String script, List<String> arguments, Path logs) throws IOException {
    List<String> command = new ArrayList<>(List.of(home.resolve("bin").resolve(script).toString()));
    command.addAll(arguments);
    Map<String, String> environment =
        Map.of(
            "JAVA_HOME", System.getProperty("java.home"),
            "FLINK_HOME", home.toString(),
            "FLINK_CONF_DIR", home.resolve("conf").toString(),
            "HADOOP_CLASSPATH", "");
    return new Command(home, environment, command, logs);
  }
}
