package dev.lakestream.materialize.internal.run;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a job's streams again and again: the more there are, and the less fresh their tables need
 * be, the less often. For one thread.
 */
public final class StreamListing {
  private static final Logger LOG = LoggerFactory.getLogger(StreamListing.class);
  private static final long MILLIS_PER_STREAM = 10;
  private static final long LONGEST_PLAN_PAUSE_MILLIS = Duration.ofSeconds(10).toMillis();
  private static final int PLANS_PER_FRESHNESS = 8;

  private final Scope scope;
  private Backoff backoff = Backoff.NONE;

  public StreamListing(Scope scope) {
    this.scope = scope;
  }

  /** Empty if it is too early, or if the store failed. */
  public Optional<List<StreamDescriptor>> poll(Warehouse warehouse) {
    Storage storage = warehouse.storage();
    if (!backoff.isOver(storage.now())) {
      return Optional.empty();
    }
    try {
      List<StreamDescriptor> streams = scope.find(warehouse);
      long shortest = streams.stream().mapToLong(StreamListing::pauseMillis).min().orElse(0);
      backoff =
          new Backoff(0, storage.now() + Math.max(shortest, streams.size() * MILLIS_PER_STREAM));
      return Optional.of(streams);
    } catch (LakestreamException e) {
      if (!Worker.isCancelled()) {
        LOG.warn("Will retry listing the streams. {}", e.getMessage(), e);
      }
      backoff = backoff.afterFailure(storage.now());
      return Optional.empty();
    }
  }

  /** The time between two looks at the stream. */
  public static long pauseMillis(StreamDescriptor stream) {
    return Math.min(
        stream.option(StreamOptions.FRESHNESS).toMillis() / PLANS_PER_FRESHNESS,
        LONGEST_PLAN_PAUSE_MILLIS);
  }
}
