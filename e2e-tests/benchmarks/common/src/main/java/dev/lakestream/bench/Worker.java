package dev.lakestream.bench;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/**
 * A JVM that is measured. It makes an instance of the class that its argument names, and takes the
 * driver's {@link Calls} on its standard input. It ends when that does, even within a call.
 */
public final class Worker implements Calls.Jvm {
  /** One call of a method. */
  public record Call(
      Class<?> type, String method, List<Class<?>> parameters, List<Object> arguments)
      implements Serializable {}

  /**
   * The stack trace of a call that failed, as text, since the driver lacks the engines' classes.
   */
  public record Failure(String trace) implements Serializable {}

  private @Nullable Recording profile;

  private Worker() {}

  public static void main(String[] args) throws Exception {
    ObjectOutputStream replies = new ObjectOutputStream(System.out);
    replies.flush();
    System.setOut(System.err);
    try {
      serve(Class.forName(args[0]).getConstructor().newInstance(), replies);
    } catch (EOFException expected) {
      Runtime.getRuntime().halt(0);
    } catch (Exception | Error e) {
      System.err.println(trace(e));
      Runtime.getRuntime().halt(1);
    }
  }

  private static void serve(Object service, ObjectOutputStream replies)
      throws IOException, ClassNotFoundException {
    Worker jvm = new Worker();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    ObjectInputStream calls = new ObjectInputStream(System.in);
    while (true) {
      Call call = (Call) calls.readObject();
      thread.execute(() -> answer(call, call.type() == Calls.Jvm.class ? jvm : service, replies));
    }
  }

  private static void answer(Call call, Object receiver, ObjectOutputStream replies) {
    try {
      replies.writeObject(invoke(call, receiver));
      replies.reset();
      replies.flush();
    } catch (IOException | ReflectiveOperationException e) {
      System.err.println(trace(e));
      Runtime.getRuntime().halt(1);
    }
  }

  private static @Nullable Object invoke(Call call, Object receiver)
      throws ReflectiveOperationException {
    Method method =
        call.type().getMethod(call.method(), call.parameters().toArray(Class<?>[]::new));
    try {
      return method.invoke(receiver, call.arguments().toArray());
    } catch (InvocationTargetException e) {
      return new Failure(trace(e.getTargetException()));
    }
  }

  private static String trace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  @Override
  public void collectGarbage() {
    System.gc();
  }

  @Override
  public void startProfile() {
    Recording recording = new Recording();
    recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
    recording.enable("jdk.NativeMethodSample").withPeriod(Duration.ofMillis(10));
    recording.enable("jdk.ObjectAllocationSample").with("throttle", "300/s").withStackTrace();
    recording.enable("jdk.GarbageCollection");
    recording.start();
    profile = recording;
  }

  @Override
  public void stopProfile(String file) throws IOException {
    try (Recording recording = requireNonNull(profile)) {
      recording.dump(Path.of(file));
    }
  }
}
