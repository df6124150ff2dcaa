package dev.lakestream.internal.store;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The two ways in which the protocols wait for another thread, so that a simulation sees both. */
public final class Waits {
  private Waits() {}

  /** A thread of a set in which only one runs at a time. */
  public interface Cooperative {
    /** Lets the others run, with the monitor released, until the condition holds. */
    void giveWayUntil(@Nullable Object monitor, BooleanSupplier condition);
  }

  public static <T> T get(Future<T> future) throws InterruptedException, ExecutionException {
    if (Thread.currentThread() instanceof Cooperative thread) {
      thread.giveWayUntil(null, future::isDone);
    }
    return future.get();
  }

  /** The caller holds the monitor, and whoever changes the condition notifies it. */
  public static void until(Object monitor, BooleanSupplier condition) throws InterruptedException {
    if (Thread.currentThread() instanceof Cooperative thread) {
      thread.giveWayUntil(monitor, condition);
    }
    while (!condition.getAsBoolean()) {
      monitor.wait();
    }
  }
}
