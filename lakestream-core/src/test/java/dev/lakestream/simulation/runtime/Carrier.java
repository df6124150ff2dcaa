package dev.lakestream.simulation.runtime;

import dev.lakestream.internal.store.Waits;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A real thread, which runs one {@link Fiber} after another. */
final class Carrier extends Thread implements Waits.Cooperative {
  private static final Deque<Carrier> IDLE = new ConcurrentLinkedDeque<>();

  private volatile Fiber fiber;

  private Carrier() {
    super("simulation");
    setDaemon(true);
  }

  static void launch(Fiber fiber) {
    Carrier idle = IDLE.poll();
    Carrier carrier = idle == null ? new Carrier() : idle;
    carrier.fiber = fiber;
    if (idle == null) {
      carrier.start();
    } else {
      LockSupport.unpark(carrier);
    }
  }

  @Override
  public void run() {
    while (true) {
      while (fiber == null) {
        LockSupport.park();
      }
      while (fiber != null) {
        fiber = fiber.scheduler.runToEnd(fiber);
      }
      IDLE.push(this);
    }
  }

  @Override
  public void giveWayUntil(Object monitor, BooleanSupplier condition) {
    fiber.scheduler.waitUntil(monitor, condition);
  }
}
