package dev.lakestream.internal.write;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where a writer's sealed objects go: straight into the index, or into staging. */
public interface Destination {
  /**
   * How long after its writer last knew its object to be safe an index record may still arrive. It
   * bounds how long a first copy must be remembered, and how long an unindexed object must be kept.
   */
  long DEADLINE_MILLIS = Duration.ofMinutes(10).toMillis();

  /** Called for one object at a time, in order. Must not block. */
  CompletableFuture<?> submit(List<PendingSection> sections);
}
