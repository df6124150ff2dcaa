package dev.lakestream.simulation.runtime;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.ScheduledExecutorService;

/** A process. All its threads are killed or paused together. */
public final class Node {
  private final Scheduler scheduler;
  private final String name;
  private final long skewMillis;
  private boolean alive = true;
  private long pausedUntil;
  private boolean struck;

  Node(Scheduler scheduler, String name, long skewMillis) {
    this.scheduler = scheduler;
    this.name = name;
    this.skewMillis = skewMillis;
  }

  public InstantSource clock() {
    return () -> Instant.ofEpochMilli(scheduler.now() + skewMillis);
  }

  public ScheduledExecutorService executor() {
    return new NodeExecutor(this::spawn);
  }

  public void spawn(long delayMillis, Runnable body) {
    scheduler.spawn(this, delayMillis, body);
  }

  public boolean isAlive() {
    return alive;
  }

  public void checkAlive() {
    if (!alive) {
      throw new Killed();
    }
  }

  public void kill() {
    if (alive) {
      alive = false;
      scheduler.onKilled(this);
    }
  }

  /** No thread of it gets another turn before then. */
  public void pauseUntil(long millis) {
    pausedUntil = millis;
  }

  public void onFault() {
    struck = true;
  }

  /** Whether any fault has struck it. */
  public boolean hasBeenHeldUp() {
    return struck;
  }

  public long pausedUntil() {
    return pausedUntil;
  }

  @Override
  public String toString() {
    return name;
  }
}
