package dev.lakestream.materialize.internal.run;

import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread with a warehouse of its own, which keeps slow store calls off Flink's threads. */
public final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long CLOSE_SECONDS = 20;

  private final WarehouseConfig config;
  private final ScheduledExecutorService thread;
  private volatile @Nullable Warehouse warehouse;

  public Worker(String name, WarehouseConfig config) {
    this.config = config;
    this.thread = Executors.newSingleThreadScheduledExecutor(daemons(name));
  }

  public static ThreadFactory daemons(String name) {
    return steps -> {
      Thread created = new Thread(steps, "lakestream-" + name);
      created.setDaemon(true);
      return created;
    };
  }

  /** Whether the calling step should give up, because its worker is being closed. */
  public static boolean isCancelled() {
    return Thread.currentThread().isInterrupted();
  }

  public <T> CompletableFuture<T> submit(Function<Warehouse, T> step) {
    return submitAfter(Duration.ZERO, step);
  }

  /** Steps run one at a time. Once the worker is closed, none starts or completes. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public // The step's own future carries its outcome.
  <T> CompletableFuture<T> submitAfter(Duration delay, Function<Warehouse, T> step) {
    try {
      return CompletableFuture.supplyAsync(
          () -> step.apply(warehouse()),
          task -> thread.schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS));
    } catch (RejectedExecutionException closed) {
      return new CompletableFuture<>();
    }
  }

  /** Runs the step now, and again after each pause, until it fails or the worker is closed. */
  public void repeat(Duration pause, Consumer<Warehouse> step, Consumer<Throwable> onFailure) {
    repeatAfter(Duration.ZERO, pause, step, onFailure);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // onFailure is told.
  private void repeatAfter(
      Duration delay, Duration pause, Consumer<Warehouse> step, Consumer<Throwable> onFailure) {
    submitAfter(
            delay,
            open -> {
              step.accept(open);
              return open;
            })
        .whenComplete(
            (open, failure) -> {
              if (failure == null) {
                repeatAfter(pause, pause, step, onFailure);
              } else if (!thread.isShutdown()) {
                onFailure.accept(Futures.unwrap(failure));
              }
            });
  }

  private Warehouse warehouse() {
    Warehouse open = warehouse;
    if (open == null) {
      open = Warehouse.open(config);
      warehouse = open;
    }
    return open;
  }

  /** Cancels the running step, and waits for it. */
  @Override
  public void close() {
    stop(List.of(thread), config);
    Warehouse open = warehouse;
    if (open != null) {
      open.close();
    }
  }

  /** Interrupts all their threads, and then waits for them for a while. */
  public static void stop(List<? extends ExecutorService> pools, WarehouseConfig config) {
    pools.forEach(ExecutorService::shutdownNow);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(CLOSE_SECONDS);
    try {
      for (ExecutorService pool : pools) {
        if (!pool.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
          LOG.warn("A store call to warehouse {} is still running as the job closes", config);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
