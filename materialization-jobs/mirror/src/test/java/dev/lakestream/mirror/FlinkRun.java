package dev.lakestream.mirror;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.client.cli.CliFrontend;

/**
 * {@code flink run} of the bundle, in a process that is its own cluster and has only Flink's jars.
 */
final class FlinkRun implements AutoCloseable {
  /** Keeps a local cluster on loopback. */
  static final Map<String, String> LOCAL =
      Map.of(
          "rest.bind-address", "127.0.0.1",
          "rest.bind-port", "0",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1",
          "heartbeat.timeout", "1 h");

  static final boolean HAS_BUNDLE = !System.getProperty("bundle.phase").equals("none");
  static final String JAR =
      System.getProperty("jar.prefix") + (HAS_BUNDLE ? "-bundle.jar" : ".jar");

  private static final String OF_FLINK =
      ".*/(org/apache/(flink|commons)|org/slf4j|org/snakeyaml|org/objenesis|org/javassist|com/esotericsoftware"
          + "|org/lz4|org/xerial/snappy|commons-(cli|io|collections))/.*";

  private final Process process;
  private final Path log;

  FlinkRun(Path scratch, int parallelism, List<String> arguments) throws IOException {
    Files.createDirectories(scratch);
    Files.write(
        scratch.resolve("config.yaml"),
        LOCAL.entrySet().stream().map(entry -> entry.getKey() + ": " + entry.getValue()).toList());
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.add("--add-opens=java.base/java.util=ALL-UNNAMED");
    command.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
    command.addAll(List.of("-Djava.io.tmpdir=" + scratch, "-cp", classPath()));
    command.addAll(
        List.of(CliFrontend.class.getName(), "run", "-t", "local", "-p", "" + parallelism));
    if (parallelism == 1) {
      // A cluster may have checkpoints on. No run restores one.
      command.add("-Dexecution.checkpointing.interval=1s");
    }
    command.add(JAR);
    command.addAll(arguments);
    log = scratch.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("FLINK_CONF_DIR", scratch.toString());
    builder.environment().put("KAFKA_PASSWORD", Broker.PASSWORD);
    process = builder.start();
  }

  /** A quick build makes no bundle, and the thin jar needs its dependencies. */
  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !HAS_BUNDLE || entry.matches(OF_FLINK))
        .collect(joining(File.pathSeparator));
  }

  boolean isAlive() {
    return process.isAlive();
  }

  int awaitExit() throws InterruptedException {
    return process.waitFor();
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  /** Kills it with SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
