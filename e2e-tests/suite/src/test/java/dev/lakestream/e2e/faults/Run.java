package dev.lakestream.e2e.faults;

import dev.lakestream.e2e.Command;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** What all parts of a run share: its folder, its log, its counts, and all that must be closed. */
final class Run implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  final Path folder;
  final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

  private final PrintStream log;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final long startMillis = System.currentTimeMillis();
  private volatile boolean closed;

  interface Step {
    void run() throws Exception;
  }

  Run(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    log = new PrintStream(folder.resolve("progress.log").toFile(), StandardCharsets.UTF_8);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  long seconds() {
    return (System.currentTimeMillis() - startMillis) / 1000;
  }

  void say(String message) {
    String line =
        "%tT %4d s  %s".formatted(LocalTime.now(ZoneId.systemDefault()), seconds(), message);
    System.out.println(line);
    log.println(line);
  }

  /** Something for the summary to count. */
  void count(String event) {
    counts.merge(event, 1, Integer::sum);
  }

  /** Closes it with the run, in reverse order, also when the JVM is told to end. */
  synchronized <T extends AutoCloseable> T own(T resource) throws Exception {
    if (closed) {
      resource.close();
      throw new IllegalStateException("The run has ended.");
    }
    owned.push(resource);
    return resource;
  }

  /** Repeats the step on a thread of its own, until the run ends. */
  void repeat(String name, long pauseMillis, Step step) throws Exception {
    Thread thread =
        new Thread(
            () -> {
              while (!closed) {
                try {
                  attempt(name, step);
                  Thread.sleep(pauseMillis);
                } catch (InterruptedException e) {
                  return;
                }
              }
            },
            name);
    thread.setDaemon(true);
    own(thread::interrupt);
    thread.start();
  }

  /** Waits until the condition holds. An exception means not yet. */
  void await(String what, Callable<Boolean> condition) throws InterruptedException {
    awaitValue(what, () -> condition.call() ? Optional.of(what) : Optional.empty());
  }

  /** Asks until there is an answer. An exception means not yet. */
  <T> T awaitValue(String what, Callable<Optional<T>> question) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Exception last = null;
    while (!closed && System.nanoTime() - deadline < 0) {
      try {
        Optional<T> answer = question.call();
        if (answer.isPresent()) {
          return answer.get();
        }
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        last = e;
      }
      Thread.sleep(400);
    }
    throw new IllegalStateException("Waited in vain for " + what, last);
  }

  /** Runs a short command of the system. */
  Command.Outcome system(String... command) throws IOException, InterruptedException {
    Path logs = Files.createTempDirectory(folder, "command");
    try {
      return new Command(folder, Map.of(), List.of(command), logs).await();
    } finally {
      delete(logs);
    }
  }

  static void delete(Path tree) throws IOException {
    if (Files.exists(tree)) {
      try (Stream<Path> files = Files.walk(tree)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!owned.isEmpty()) {
      try {
        owned.pop().close();
      } catch (Exception | AssertionError e) {
        say("Could not clean up: " + e);
      }
    }
    log.close();
  }

  private void attempt(String name, Step step) throws InterruptedException {
    try {
      step.run();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      if (!closed) {
        say("  " + name + ": " + e.toString().lines().findFirst().orElseThrow());
        Thread.sleep(1000);
      }
    }
  }
}
