package dev.lakestream.materialize.internal.run;

import java.time.Duration;

/** When to try again something that has failed that many times in a row. */
public record Backoff(int failures, long notBeforeMillis) {
  public static final Backoff NONE = new Backoff(0, 0);

  private static final long FIRST_PAUSE_MILLIS = 2_000;
  private static final long LONGEST_PAUSE_MILLIS = Duration.ofMinutes(5).toMillis();

  public boolean isOver(long nowMillis) {
    return nowMillis >= notBeforeMillis;
  }

  public Backoff afterFailure(long nowMillis) {
    long pause = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(failures, 20));
    return new Backoff(failures + 1, nowMillis + pause);
  }
}
