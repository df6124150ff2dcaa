package dev.lakestream.materialize;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists a job's streams again and again: the more there are, and the less fresh their tables need
 * be, the less often. For one thread.
 */
final class StreamListing {
  private static final Logger LOG = LoggerFactory.getLogger(StreamListing.class);
  private static final long MILLIS_PER_STREAM = 10;

  private final Scope scope;
  private Backoff backoff = Backoff.NONE;

  StreamListing(Scope scope) {
    this.scope = scope;
  }

  /** Empty if it is too early, or if the store failed. */
  Optional<List<StreamDescriptor>> poll(Warehouse warehouse) {
    Storage storage = warehouse.storage();
    if (!backoff.isOver(storage.now())) {
      return Optional.empty();
    }
    try {
      List<StreamDescriptor> streams = scope.find(warehouse);
      long shortest = streams.stream().mapToLong(Planner::pauseMillis).min().orElse(0);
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
}
