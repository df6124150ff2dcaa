package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A program that a test runs, with its output kept in files. */
final class Command implements AutoCloseable {
  static final Path PROJECT = Path.of(System.getProperty("project.root"));

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final Process process;
  private final Path out;
  private final Path err;

  /** How a program ended. */
  record Outcome(int exitCode, String out, String err) {
    Outcome succeeded() {
      assertThat(exitCode).as("exit code, after:%n%s%n%s", out, err).isZero();
      return this;
    }

    /** The last line of stderr, after checking that the program failed. */
    String failure() {
      assertThat(exitCode).as("exit code, after:%n%s%n%s", out, err).isNotZero();
      return err.strip().lines().reduce("", (before, line) -> line);
    }

    /** Stdout, each line of which must be JSON. */
    List<JsonNode> rows() {
      return succeeded().out.lines().map(Command::json).toList();
    }
  }

  Command(Path folder, Map<String, String> environment, List<String> command) throws IOException {
    Path logs =
        Files.createTempDirectory(Files.createDirectories(Path.of("target", "commands")), "run");
    out = logs.resolve("out");
    err = logs.resolve("err");
    Files.write(logs.resolve("command"), command);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
    process.getOutputStream().close();
  }

  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new AssertionError("Not JSON: " + text, e);
    }
  }

  Outcome await() throws IOException, InterruptedException {
    try {
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).as("ended; see %s", err).isTrue();
    } finally {
      close();
    }
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  String errorsSoFar() throws IOException {
    return Files.readString(err);
  }

  long pid() {
    return process.pid();
  }

  boolean isRunning() {
    return process.isAlive();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
