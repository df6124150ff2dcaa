package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.Storage;

/**
 * What a stream holds beyond its journal.
 *
 * @param oldestMillis when the oldest of it was appended; the greatest long if there is none
 */
public record Lag(long offsets, long oldestMillis) {
  public static final Lag NONE = new Lag(0, Long.MAX_VALUE);

  /** One read for each partition, and another if it is behind. */
  public static Lag fetch(Storage storage, StreamDescriptor stream, JournalEntry journal) {
    return storage
        .inParallel(
            stream.logs(),
            log ->
                storage.retrying(
                    () -> fetch(new LogIndex(storage, log), journal.compactedOffset(log.logId()))))
        .stream()
        .reduce(
            NONE,
            (a, b) -> new Lag(a.offsets + b.offsets, Math.min(a.oldestMillis, b.oldestMillis)));
  }

  private static Lag fetch(LogIndex index, long compacted) {
    return index
        .find(compacted)
        .map(
            oldest ->
                new Lag(
                    Math.max(oldest.endOffset(), index.fetchEndOffset()) - compacted,
                    oldest.createdMillis()))
        .orElse(NONE);
  }
}
