package dev.lakestream.testing.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds, starts and stops the programs that tests use as servers. */
public final class TestServers {
  public static final String LOOPBACK = "127.0.0.1";
  private static final Duration START_LIMIT = Duration.ofSeconds(90);

  private TestServers() {}

  public static Optional<String> environment(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
  }

  /** Where the install script puts each server, in a folder of its own. */
  public static Path installFolder() {
    return environment("LAKESTREAM_SERVERS")
        .map(Path::of)
        .orElse(Path.of(System.getProperty("user.home"), ".cache", "lakestream-servers"));
  }

  /** Looks in {@code FOLDER/bin} of the install folder, then on the PATH. */
  public static Optional<Path> findProgram(String folder, String name) {
    return Stream.concat(
            Stream.of(installFolder().resolve(folder).resolve("bin")),
            Arrays.stream(environment("PATH").orElse("").split(File.pathSeparator)).map(Path::of))
        .map(bin -> bin.resolve(name))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** Connects to nothing, unlike Testcontainers' own search. */
  public static boolean dockerExists() {
    return environment("DOCKER_HOST").isPresent() || Files.exists(Path.of("/var/run/docker.sock"));
  }

  /** What to throw when a server cannot be had: it skips the test, but fails it in CI. */
  public static RuntimeException unavailable(String server, String howToGetIt) {
    String message = "No " + server + " to test against. " + howToGetIt;
    return Boolean.parseBoolean(System.getenv("CI"))
        ? new IllegalStateException(message)
        : new TestAbortedException(message);
  }

  /**
   * Distinct loopback ports that are free now. They lie below the range that the system hands out,
   * so no outgoing connection takes one before the server does.
   */
  public static List<Integer> freePorts(int count) {
    return ThreadLocalRandom.current()
        .ints(12_000, 32_000)
        .limit(1000)
        .distinct()
        .filter(TestServers::isFree)
        .limit(count)
        .boxed()
        .toList();
  }

  public static boolean isListening(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Starts a program that runs until it is closed or the JVM exits.
   *
   * @param command gets an empty folder for the server's data
   * @param ready is called until it returns true; an exception means not yet
   */
  public static Running start(
      Function<Path, List<String>> command,
      Map<String, String> variables,
      Callable<Boolean> ready) {
    try {
      Path folder = Files.createTempDirectory("lakestream-server");
      Path log = folder.resolve("server.log");
      ProcessBuilder builder =
          new ProcessBuilder(command.apply(Files.createDirectory(folder.resolve("data"))))
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile());
      builder.environment().putAll(variables);
      Running running = new Running(builder.start(), folder);
      Runtime.getRuntime().addShutdownHook(new Thread(running::close));
      Exception refusal = null;
      long deadline = System.nanoTime() + START_LIMIT.toNanos();
      while (running.process.isAlive() && System.nanoTime() - deadline < 0) {
        try {
          if (ready.call()) {
            return running;
          }
        } catch (Exception e) {
          refusal = e;
        }
        Thread.sleep(100);
      }
      String output = new String(Files.readAllBytes(log), UTF_8);
      running.close();
      throw new IllegalStateException(builder.command() + " did not start:\n" + output, refusal);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  /** A started program. Closing kills it, since its data is thrown away anyway. */
  public static final class Running implements AutoCloseable {
    private final Process process;
    private final Path folder;

    private Running(Process process, Path folder) {
      this.process = process;
      this.folder = folder;
    }

    @Override
    public synchronized void close() {
      process.destroyForcibly().onExit().join();
      if (Files.exists(folder)) {
        try (Stream<Path> files = Files.walk(folder)) {
          for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }
}
