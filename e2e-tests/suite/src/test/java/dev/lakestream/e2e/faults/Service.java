package dev.lakestream.e2e.faults;

import dev.lakestream.e2e.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A process that is started again whenever it ends, as an init system would do. Only processes that
 * it has started get signals. Each start has a name, such as {@code oxia-3}, and logs of its own.
 */
final class Service implements AutoCloseable {
  final String name;

  private final Run run;
  private final Starter starter;
  private final List<Life> lives = new ArrayList<>();
  private boolean closed;

  interface Starter {
    /** {@code temp} is deleted once the process has ended. */
    Command start(String id, Path logs, Path temp) throws IOException;
  }

  /** One process of the service. */
  final class Life implements AutoCloseable {
    final String id = name + "-" + (lives.size() + 1);
    private final Path temp = Files.createDirectories(run.folder.resolve("temp").resolve(id));
    private final Command process = starter.start(id, run.folder.resolve("logs").resolve(id), temp);

    private Life() throws IOException {}

    void pause() throws IOException, InterruptedException {
      send("kill", "-STOP", Long.toString(process.pid()));
    }

    void resume() throws IOException, InterruptedException {
      send("kill", "-CONT", Long.toString(process.pid()));
    }

    /** {@code bytes} may be {@code unlimited}. */
    void limitFileSize(String bytes) throws IOException, InterruptedException {
      send("prlimit", "--pid=" + process.pid(), "--fsize=" + bytes + ":");
    }

    /** What it runs now, which for a script is what that has replaced itself with. */
    List<String> command() throws IOException {
      return List.of(Files.readString(Path.of("/proc/" + process.pid(), "cmdline")).split("\0"));
    }

    boolean isRunning() {
      return process.isRunning();
    }

    /** Kills it with SIGKILL, which ends a paused process too. */
    @Override
    public void close() throws IOException {
      process.close();
      Run.delete(temp);
    }

    private void send(String... command) throws IOException, InterruptedException {
      // The id of a process that has ended may be another's by now.
      if (isRunning()) {
        Command.Outcome outcome = run.system(command);
        if (isRunning()) {
          outcome.succeeded();
        }
      }
    }
  }

  private Service(Run run, String name, Starter starter) {
    this.run = run;
    this.name = name;
    this.starter = starter;
  }

  static Service start(Run run, String name, Starter starter) throws Exception {
    Service service = run.own(new Service(run, name, starter));
    service.startSuccessor();
    run.repeat(name, 200, service::revive);
    return service;
  }

  synchronized Life current() {
    return lives.get(lives.size() - 1);
  }

  /** Kills the process, and starts the next after that long. */
  synchronized void kill(long downMillis) throws IOException, InterruptedException {
    current().close();
    Thread.sleep(downMillis);
    startSuccessor();
  }

  /** Leaves the current process as it is. */
  synchronized void startSuccessor() throws IOException {
    if (!closed) {
      lives.add(new Life());
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    for (Life life : lives) {
      life.close();
    }
  }

  private synchronized void revive() throws IOException, InterruptedException {
    if (!closed && !current().isRunning()) {
      run.say("  " + current().id + " has ended by itself, and is started again");
      run.count("Starts of " + name + " after it ended by itself");
      kill(0);
    }
  }
}
