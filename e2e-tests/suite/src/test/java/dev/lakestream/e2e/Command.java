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
import java.util.stream.Stream;

/** A program that a test runs, with its output kept in files. */
public final class Command implements AutoCloseable {
  public static final Path PROJECT = Path.of(System.getProperty("project.root"));

  /** Linux shares a busy machine out by session, so a cluster in only one would starve. */
  private static final List<String> PREFIX =
      Boolean.getBoolean("commands.in.own.sessions") ? List.of("setsid") : List.of();

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final Process process;
  private final Path out;
  private final Path err;

  /** How a program ended. */
  public record Outcome(int exitCode, String out, String err) {
    public Outcome succeeded() {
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
    this(folder, environment, command, newLogFolder());
  }

  /** The command and its output go into the folder {@code logs}, which is made if need be. */
  public Command(Path folder, Map<String, String> environment, List<String> command, Path logs)
      throws IOException {
    out = Files.createDirectories(logs).resolve("out");
    err = logs.resolve("err");
    Files.write(logs.resolve("command"), command);
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(PREFIX.stream(), command.stream()).toList())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
    process.getOutputStream().close();
  }

  static Path newLogFolder() throws IOException {
    return Files.createTempDirectory(Files.createDirectories(Path.of("target", "commands")), "run");
  }

  public static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new AssertionError("Not JSON: " + text, e);
    }
  }

  public Outcome await() throws IOException, InterruptedException {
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

  public long pid() {
    return process.pid();
  }

  public boolean isRunning() {
    return process.isAlive();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
