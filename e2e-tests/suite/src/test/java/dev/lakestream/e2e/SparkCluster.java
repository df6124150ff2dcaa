package dev.lakestream.e2e;

import static dev.lakestream.testing.servers.TestServers.LOOPBACK;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.testing.servers.TestServers;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** A standalone Spark master and one worker, from the distribution's own scripts. */
public final class SparkCluster implements AutoCloseable {
  private final Path stock = Programs.require("spark");
  private final Path folder;
  private final List<Integer> ports = TestServers.freePorts(3);
  private final String master = "spark://" + LOOPBACK + ":" + ports.get(0);
  private final List<Command> daemons = new ArrayList<>();

  public SparkCluster(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
  }

  void start() throws IOException, InterruptedException {
    daemon("master.Master", "--port", ports.get(0), "--webui-port", ports.get(1));
    daemon(
        "worker.Worker", "--webui-port", ports.get(2), "-c", 2, "-m", "1g", "-d", work(), master);
    Eventually.passes(() -> assertThat(daemonLogs()).contains("Successfully registered"));
  }

  /** {@code program} is what follows the options of spark-submit, with its arguments. */
  Command.Outcome submit(List<Path> jars, Map<String, String> settings, List<String> program)
      throws IOException, InterruptedException {
    return startDriver(jars, settings, program, Command.newLogFolder()).await();
  }

  /**
   * As {@link #submit}, without waiting. With a local {@code spark.master}, it needs no cluster.
   */
  public Command startDriver(
      List<Path> jars, Map<String, String> settings, List<String> program, Path logs)
      throws IOException {
    Properties all = new Properties();
    all.put("spark.master", master);
    all.put("spark.jars", jars.stream().map(Path::toString).collect(joining(",")));
    all.put("spark.ui.enabled", "false");
    all.put("spark.sql.shuffle.partitions", "2");
    all.put("spark.driver.host", LOOPBACK);
    all.put("spark.driver.extraJavaOptions", JvmOptions.QUICK);
    all.put("spark.executor.extraJavaOptions", JvmOptions.QUICK);
    all.putAll(settings);
    Path file = Files.createTempFile(folder, "job", ".properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      all.store(out, null);
    }
    List<String> command = new ArrayList<>(List.of("--properties-file", file.toString()));
    command.addAll(program);
    return command("spark-submit", command, logs);
  }

  /** Where the executors keep their logs. */
  Path work() {
    return folder.resolve("work");
  }

  String daemonLogs() throws IOException {
    StringBuilder logs = new StringBuilder();
    for (Command daemon : daemons) {
      logs.append(daemon.errorsSoFar());
    }
    return logs.toString();
  }

  @Override
  public void close() {
    daemons.forEach(Command::close);
  }

  private void daemon(String name, Object... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of("org.apache.spark.deploy." + name, "--host", LOOPBACK));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    daemons.add(command("spark-class", command, Command.newLogFolder()));
  }

  private Command command(String script, List<String> arguments, Path logs) throws IOException {
    List<String> command = new ArrayList<>(List.of("" + stock.resolve("bin").resolve(script)));
    command.addAll(arguments);
    Map<String, String> environment =
        Map.of(
            "JAVA_HOME",
            System.getProperty("java.home"),
            "SPARK_HOME",
            stock.toString(),
            "SPARK_SCALA_VERSION",
            "2.13",
            "PYSPARK_PYTHON",
            Programs.require("pyiceberg").resolve("bin/python").toString(),
            "SPARK_LOCAL_IP",
            LOOPBACK,
            "SPARK_LOCAL_DIRS",
            folder.toString(),
            "SPARK_DAEMON_MEMORY",
            "256m",
            "SPARK_DAEMON_JAVA_OPTS",
            JvmOptions.UNVERIFIED + " -Dspark.master.rest.enabled=false");
    return new Command(folder, environment, command, logs);
  }
}
