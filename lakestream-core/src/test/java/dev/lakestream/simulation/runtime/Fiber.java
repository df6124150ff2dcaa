package dev.lakestream.simulation.runtime;

import java.util.Comparator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A thread of a simulated process. It runs only while it has the turn. */
final class Fiber {
  static final Comparator<Fiber> BY_TURN =
      Comparator.<Fiber>comparingLong(fiber -> fiber.wakeMillis)
          .thenComparingLong(fiber -> fiber.ticket);

  final Scheduler scheduler;
  final Node node;
  final Runnable body;
  long wakeMillis;
  long ticket;
  BooleanSupplier condition;

  /** Null until it starts. */
  Thread thread;

  /** What it holds while it waits, and so must wait on. */
  Object monitor;

  private volatile boolean hasTurn;

  Fiber(Scheduler scheduler, Node node, Runnable body) {
    this.scheduler = scheduler;
    this.node = node;
    this.body = body;
  }

  void giveTurn() {
    Object held = monitor;
    if (thread == null) {
      Carrier.launch(this);
    } else if (held == null) {
      hasTurn = true;
      LockSupport.unpark(thread);
    } else {
      synchronized (held) {
        hasTurn = true;
        held.notifyAll();
      }
    }
  }

  void awaitTurn() {
    while (!hasTurn) {
      if (monitor == null) {
        LockSupport.park();
      } else {
        try {
          monitor.wait();
        } catch (InterruptedException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    hasTurn = false;
  }
}
