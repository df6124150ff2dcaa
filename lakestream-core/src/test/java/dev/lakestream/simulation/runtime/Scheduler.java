package dev.lakestream.simulation.runtime;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Gives the turn to one fiber at a time, in the order of a virtual clock. Only the fiber with the
 * turn touches any state, so a seed decides the whole run.
 */
public final class Scheduler {
  private static final int STUCK_SECONDS = 120;

  private final PriorityQueue<Fiber> timed = new PriorityQueue<>(Fiber.BY_TURN);
  private final List<Fiber> waiting = new ArrayList<>();
  private final List<Node> nodes = new ArrayList<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile Fiber current;
  private volatile long tickets;
  private long now;
  private boolean stopped;
  private Throwable failure;

  public Scheduler(long startMillis) {
    this.now = startMillis;
  }

  public long now() {
    return now;
  }

  /** A new process, whose clock is ahead by that much. */
  public Node start(String name, long skewMillis) {
    Node node = new Node(this, name + "#" + nodes.size(), skewMillis);
    nodes.add(node);
    if (stopped) {
      node.kill();
    }
    return node;
  }

  /** Runs until {@code main} returns or any fiber fails, and gives the first failure. */
  public Optional<Throwable> run(Runnable main) {
    spawn(
        start("main", 0),
        0,
        () -> {
          main.run();
          stop();
        });
    next().giveTurn();
    for (long seen = -1; !ended.isDone(); ) {
      if (seen == tickets) {
        Throwable stuck = new IllegalStateException("A thread is blocked outside the simulation");
        stuck.setStackTrace(current.thread.getStackTrace());
        return Optional.of(stuck);
      }
      seen = tickets;
      ended.copy().completeOnTimeout(null, STUCK_SECONDS, TimeUnit.SECONDS).join();
    }
    return Optional.ofNullable(failure);
  }

  /** Ends the run. The caller throws the result, which no protocol catches. */
  public Killed fail(Throwable cause) {
    if (!stopped) {
      failure = cause;
      stop();
    }
    return new Killed();
  }

  private void stop() {
    stopped = true;
    nodes.forEach(Node::kill);
  }

  /** False on the threads that a library keeps for itself. */
  public boolean isOnFiber() {
    return current != null && Thread.currentThread().equals(current.thread);
  }

  public void sleep(long millis) {
    current.node.checkAlive();
    enqueue(current, now + Math.max(0, millis));
    giveWay(null);
  }

  /** Lets a moment pass without giving way. */
  public void tick() {
    now++;
  }

  public void waitUntil(Object monitor, BooleanSupplier condition) {
    current.node.checkAlive();
    while (!condition.getAsBoolean()) {
      current.condition = condition;
      waiting.add(current);
      giveWay(monitor);
    }
  }

  void spawn(Node node, long delayMillis, Runnable body) {
    enqueue(new Fiber(this, node, body), now + delayMillis);
  }

  /** Its fibers unwind at once, however long they meant to sleep. */
  void onKilled(Node node) {
    List<Fiber> own =
        timed.stream().filter(fiber -> fiber.node.equals(node)).sorted(Fiber.BY_TURN).toList();
    timed.removeAll(own);
    own.forEach(fiber -> enqueue(fiber, now));
  }

  /** Returns the next fiber if that needs a thread, as this one is now free. */
  Fiber runToEnd(Fiber fiber) {
    fiber.thread = Thread.currentThread();
    try {
      fiber.body.run();
    } catch (RuntimeException | Error e) {
      if (fiber.node.isAlive()) {
        Killed unused = fail(e);
      }
    }
    Fiber next = next();
    if (next == null) {
      ended.complete(null);
    } else if (next.thread != null) {
      next.giveTurn();
      return null;
    }
    return next;
  }

  private void giveWay(Object monitor) {
    Fiber self = current;
    self.monitor = monitor;
    Fiber next = next();
    if (!self.equals(next)) {
      next.giveTurn();
      self.awaitTurn();
    }
    self.node.checkAlive();
  }

  private Fiber next() {
    while (true) {
      for (Iterator<Fiber> fibers = waiting.iterator(); fibers.hasNext(); ) {
        Fiber fiber = fibers.next();
        if (!fiber.node.isAlive() || fiber.condition.getAsBoolean()) {
          fibers.remove();
          enqueue(fiber, now);
        }
      }
      Fiber fiber = timed.poll();
      if (fiber == null && waiting.isEmpty()) {
        return null;
      } else if (fiber == null) {
        Killed unused = fail(new IllegalStateException("Every thread waits for another"));
      } else if (fiber.node.isAlive()
          && fiber.node.pausedUntil() > Math.max(now, fiber.wakeMillis)) {
        enqueue(fiber, fiber.node.pausedUntil());
      } else if (fiber.node.isAlive() || fiber.thread != null) {
        now = fiber.node.isAlive() ? Math.max(now, fiber.wakeMillis) : now;
        current = fiber;
        return fiber;
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the fiber with the turn writes.
  private void enqueue(Fiber fiber, long wakeMillis) {
    fiber.wakeMillis = wakeMillis;
    fiber.ticket = tickets++;
    timed.add(fiber);
  }
}
