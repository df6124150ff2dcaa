package dev.lakestream.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A clock that starts at the real time and moves only when told to. Safe from any thread. */
public final class ManualClock implements InstantSource {
  private Instant now = Instant.now();

  @Override
  public synchronized Instant instant() {
    return now;
  }

  public synchronized void advance(Duration duration) {
    now = now.plus(duration);
  }
}
