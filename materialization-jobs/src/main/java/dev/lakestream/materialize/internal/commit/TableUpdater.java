package dev.lakestream.materialize.internal.commit;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableFollower;
import dev.lakestream.internal.table.TableFormat;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Brings one stream's tables of one format up to its journal, and knows how stale they are. */
final class TableUpdater {
  /** An idle stream's tables are opened only this often, in case an outsider has removed one. */
  private static final long RECHECK_MILLIS = Duration.ofMinutes(15).toMillis();

  private final Storage storage;
  private final Journal journal;
  private final TableFormat format;
  private final StreamMetrics metrics;

  // Of the last update that succeeded.
  private @Nullable StreamDescriptor updatedStream;
  private long updatedPosition;
  private long updatedMillis;

  // Append times. The second is of what was committed since the current update began.
  private long oldestMissing = Long.MAX_VALUE;
  private long oldestSinceUpdateBegan = Long.MAX_VALUE;

  TableUpdater(Storage storage, Journal journal, TableFormat format, StreamMetrics metrics) {
    this.storage = storage;
    this.journal = journal;
    this.format = format;
    this.metrics = metrics;
  }

  boolean isEnabled(StreamDescriptor stream) {
    return format.isEnabled(stream);
  }

  /** For one thread at a time. */
  void update(StreamDescriptor stream) {
    begin();
    JournalEntry last = storage.retrying(journal::fetchLast);
    long position = Math.max(last.lastDataPosition(), last.lastDeadLetterPosition());
    long start = storage.now();
    if (position != updatedPosition
        || !stream.equals(updatedStream)
        || start - updatedMillis >= RECHECK_MILLIS) {
      new TableFollower(storage, format).follow(stream, journal, last);
      if (position != updatedPosition) {
        metrics.tableCommitMillis = storage.now() - start;
      }
      updatedStream = stream;
      updatedPosition = position;
      updatedMillis = start;
    }
    succeed();
  }

  /** The journal has taken records of which the oldest was appended then. */
  synchronized void onCompacted(long appendMillis) {
    oldestMissing = Math.min(oldestMissing, appendMillis);
    oldestSinceUpdateBegan = Math.min(oldestSinceUpdateBegan, appendMillis);
  }

  /** The greatest long if the tables lack nothing. */
  synchronized long oldestMissingMillis() {
    return oldestMissing;
  }

  private synchronized void begin() {
    // The tables may lack what another job, or an earlier run, has compacted.
    oldestMissing = Math.min(oldestMissing, storage.now());
    oldestSinceUpdateBegan = Long.MAX_VALUE;
  }

  private synchronized void succeed() {
    oldestMissing = oldestSinceUpdateBegan;
  }
}
