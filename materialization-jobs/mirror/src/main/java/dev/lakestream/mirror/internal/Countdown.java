package dev.lakestream.mirror.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Says when something that recurs is due, whatever happens to the time of day. */
final class Countdown {
  private final long intervalMillis;
  private long startNanos = System.nanoTime();
  private long waitMillis;

  Countdown(Duration interval, Duration firstWait) {
    this.intervalMillis = interval.toMillis();
    this.waitMillis = firstWait.toMillis();
  }

  long millisLeft() {
    return Math.max(0, waitMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
  }

  boolean isDue() {
    return millisLeft() == 0;
  }

  void restart() {
    startNanos = System.nanoTime();
    waitMillis = intervalMillis;
  }
}
