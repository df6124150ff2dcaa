package dev.lakestream.internal.store.oxia;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

/**
 * The thread behind {@link CompletableFuture#orTimeout}, which Oxia's client uses. It never ends,
 * and it keeps the class loaders of whatever code first needed it, such as a finished job's.
 */
final class JdkTimer {
  private JdkTimer() {}

  /** Starts it, unless it runs, from a thread that has only the JDK's code on its stack. */
  static void start() {
    ForkJoinPool pool = new ForkJoinPool(1);
    try {
      CompletableFuture<Boolean> trigger = new CompletableFuture<>();
      CompletableFuture<Void> started =
          trigger.thenRunAsync(
              () -> {}, CompletableFuture.delayedExecutor(0, TimeUnit.SECONDS, pool));
      // To join the trigger instead could run what depends on it in this thread.
      CompletableFuture<Boolean> unused = trigger.completeAsync(() -> true, pool);
      started.join();
    } finally {
      pool.shutdown();
    }
  }
}
