package dev.lakestream.internal.catalog;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.store.Storage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the looks at the registry that loads take, and can do without. For any thread. */
final class SubjectPolls {
  private static final Logger LOG = LoggerFactory.getLogger(SubjectPolls.class);

  // A streaming query loads its streams for each micro-batch.
  private static final long INTERVAL_MILLIS = 1_000;
  private static final long REST_MILLIS = 30_000;

  private final Storage storage;
  private final Map<StreamId, Long> dueMillis = new ConcurrentHashMap<>();
  private volatile long restUntilMillis;

  SubjectPolls(Storage storage) {
    this.storage = storage;
  }

  /** What {@code look} gives, or {@code known} if it is too soon for one or it fails. */
  StreamDescriptor poll(StreamDescriptor known, Supplier<StreamDescriptor> look) {
    long start = storage.now();
    if (start < Math.max(restUntilMillis, dueMillis.getOrDefault(known.id(), 0L))) {
      return known;
    }
    dueMillis.put(known.id(), start + INTERVAL_MILLIS);
    try {
      return look.get();
    } catch (LakestreamException e) {
      long now = storage.now();
      dueMillis.put(known.id(), now + REST_MILLIS);
      // A failure that takes long, as a timeout does, must not be paid for each stream.
      if (now - start > INTERVAL_MILLIS) {
        restUntilMillis = now + REST_MILLIS;
      }
      LOG.warn("Using the columns that stream {} last had. {}", known.id(), e.getMessage());
      return known;
    }
  }
}
