package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.store.Futures;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Runs blocking steps for several streams at once, so that a checkpoint does not wait for one round
 * trip after another. The warehouse's executor cannot run them, because they wait for tasks on it.
 */
final class SideBySide implements AutoCloseable {
  private static final int THREADS = 16;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          new ExecutorThreadFactory("lakestream-sink"));

  SideBySide() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** Returns or fails only when every step has ended. */
  <A> void forEach(Collection<A> items, Consumer<A> step) {
    if (items.size() <= 1) {
      items.forEach(step);
      return;
    }
    Futures.await(
        CompletableFuture.allOf(
            items.stream()
                .map(item -> CompletableFuture.runAsync(() -> step.accept(item), pool))
                .toArray(CompletableFuture[]::new)));
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
