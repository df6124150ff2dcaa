package dev.lakestream.internal.read.plan;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Finds places in a stream's partitions. Lists are in partition order. */
public final class Offsets {
  private Offsets() {}

  /** The first offset that has not been trimmed. */
  public static List<Long> earliest(Storage storage, StreamDescriptor stream) {
    return storage.inParallel(
        stream.logs(), log -> storage.retrying(() -> TrimMarks.fetch(storage, log)));
  }

  /** The offset that the next record will get. */
  public static List<Long> latest(Storage storage, StreamDescriptor stream) {
    return storage.inParallel(
        stream.logs(), log -> storage.retrying(new LogIndex(storage, log)::fetchEndOffset));
  }

  /**
   * Fails unless the offset is in the log, or is its end. Reading from any other would skip
   * records.
   */
  public static void checkExists(Storage storage, LogRef log, long offset) {
    long end = new LogIndex(storage, log).fetchEndOffset(offset);
    if (offset < 0 || offset > end) {
      throw LakestreamException.Kind.INVALID.error(
          "There is no offset %d in %s. Give one from 0 to its end, %d.", offset, log, end);
    }
  }

  /** The first offset whose record has that timestamp or a later one, if there is any. */
  public static OptionalLong findByTimestamp(
      Storage storage, StreamDescriptor stream, int partition, long timestampMillis) {
    return findByTimestamp(storage, stream, Map.of(partition, timestampMillis)).values().stream()
        .mapToLong(offset -> offset)
        .findFirst();
  }

  /** The same for many partitions at once. One that has no such record is left out. */
  public static Map<Integer, Long> findByTimestamp(
      Storage storage, StreamDescriptor stream, Map<Integer, Long> millisByPartition) {
    return TimestampSearch.run(storage, stream, millisByPartition);
  }

  /**
   * Where each partition ended at that time, by the metadata store's clock, but not below its
   * earliest offset.
   */
  public static List<Long> asOf(Storage storage, StreamDescriptor stream, long millis) {
    return storage.inParallel(
        stream.logs(), log -> storage.retrying(() -> asOf(storage, log, millis)));
  }

  /** The same for one partition. */
  public static long asOf(Storage storage, LogRef log, long millis) {
    return storage.lookingAgain(() -> searchAsOf(storage, log, millis));
  }

  private static long searchAsOf(Storage storage, LogRef log, long millis) {
    LogIndex index = new LogIndex(storage, log);
    long low = TrimMarks.fetch(storage, log);
    long high = index.fetchEndOffset();
    IndexRecord firstLater = null;
    while (low < high) {
      long middle = low + (high - low) / 2;
      IndexRecord record = index.find(middle).orElseThrow(() -> index.endsBefore(middle + 1));
      if (record.baseOffset() > middle) {
        // All before it was deleted during the search.
        low = record.baseOffset();
        high = Math.max(high, low);
      } else if (record.createdMillis() <= millis) {
        low = record.endOffset();
      } else {
        firstLater = record;
        high = record.baseOffset();
      }
    }
    return firstLater == null
        ? low
        : Math.max(low, firstAppendedAfter(storage, log, firstLater, millis));
  }

  private static long firstAppendedAfter(
      Storage storage, LogRef log, IndexRecord record, long millis) {
    CompactedExtras compacted = record.compacted();
    if (compacted != null && compacted.range().firstAppendMillis() <= millis) {
      return Append.fetchAll(storage.objects(), compacted.range()).stream()
          .filter(append -> append.createdMillis() > millis)
          .mapToLong(Append::baseOffset)
          .findFirst()
          .orElse(record.endOffset());
    }
    if (compacted == null && !record.isWal()) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot tell where %s ended at %s: Ursa has compacted that part, and kept no append times. Filter on the records' timestamps instead.",
          log, Instant.ofEpochMilli(millis));
    }
    return record.baseOffset();
  }
}
