package dev.lakestream.simulation.runtime;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** Hands each task, with its delay, to whatever starts it. */
public final class NodeExecutor extends AbstractExecutorService
    implements ScheduledExecutorService {
  private final BiConsumer<Long, Runnable> start;

  private static final class Timer<T> extends CompletableFuture<T> implements ScheduledFuture<T> {
    @Override
    public long getDelay(TimeUnit unit) {
      throw new UnsupportedOperationException();
    }

    @Override
    public int compareTo(Delayed other) {
      throw new UnsupportedOperationException();
    }
  }

  public NodeExecutor(BiConsumer<Long, Runnable> start) {
    this.start = start;
  }

  @Override
  public void execute(Runnable task) {
    start.accept(0L, task);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    Timer<Void> timer = new Timer<>();
    start.accept(
        unit.toMillis(delay),
        () -> {
          if (!timer.isCancelled()) {
            task.run();
            timer.complete(null);
          }
        });
    return timer;
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long first, long delay, TimeUnit unit) {
    Timer<Void> timer = new Timer<>();
    repeat(timer, task, unit.toMillis(first), unit.toMillis(delay));
    return timer;
  }

  private void repeat(Timer<Void> timer, Runnable task, long firstMillis, long millis) {
    start.accept(
        firstMillis,
        () -> {
          if (!timer.isCancelled()) {
            task.run();
            repeat(timer, task, millis, millis);
          }
        });
  }

  @Override
  public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long first, long period, TimeUnit unit) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void shutdown() {
    throw new UnsupportedOperationException("A process is killed, not shut down");
  }

  @Override
  public List<Runnable> shutdownNow() {
    throw new UnsupportedOperationException("A process is killed, not shut down");
  }

  @Override
  public boolean isShutdown() {
    return false;
  }

  @Override
  public boolean isTerminated() {
    return false;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    return false;
  }
}
