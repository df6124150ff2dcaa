package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Worker;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A {@link Worker} in a JVM of its own, whose CPU time is thus all its own. */
final class WorkerProcess implements AutoCloseable {
  private static final int CALL_LIMIT_MINUTES = 30;

  private final Path log;
  private final Process process;
  private final ObjectOutputStream calls;
  private final ObjectInputStream replies;

  WorkerProcess(String name, List<String> jvmOptions, String classpath, String service)
      throws IOException {
    log = Files.createDirectories(Lab.OUTPUT).resolve(name + ".log");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(
        List.of(
            "-XX:+AlwaysPreTouch",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-Djava.io.tmpdir=" + Files.createTempDirectory(name),
            "-cp",
            classpath,
            Worker.class.getName(),
            service));
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    calls = new ObjectOutputStream(process.getOutputStream());
    try {
      replies = new ObjectInputStream(process.getInputStream());
    } catch (IOException e) {
      throw new IOException("A JVM did not start. See " + log, e);
    }
  }

  <T> T as(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                call(method, arguments == null ? List.of() : List.of(arguments))));
  }

  Calls.Jvm jvm() {
    return as(Calls.Jvm.class);
  }

  double cpuSeconds() {
    return cpuSeconds(process.toHandle());
  }

  static double cpuSeconds(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  private Object call(Method method, List<Object> arguments) throws ClassNotFoundException {
    CompletableFuture<Void> answered = new CompletableFuture<>();
    var unused =
        answered
            .orTimeout(CALL_LIMIT_MINUTES, TimeUnit.MINUTES)
            .exceptionally(
                timeout -> {
                  close();
                  return null;
                });
    try {
      calls.writeObject(
          new Worker.Call(
              method.getDeclaringClass(),
              method.getName(),
              List.of(method.getParameterTypes()),
              arguments));
      calls.reset();
      calls.flush();
      Object reply = replies.readObject();
      if (reply instanceof Worker.Failure failure) {
        throw new IllegalStateException(
            method.getName() + " failed; see also " + log + "\n" + failure.trace());
      }
      return reply;
    } catch (IOException e) {
      String cause =
          answered.isDone()
              ? "took over " + CALL_LIMIT_MINUTES + " minutes"
              : "found its JVM ended";
      throw new IllegalStateException(method.getName() + " " + cause + ". See " + log, e);
    } finally {
      answered.complete(null);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
