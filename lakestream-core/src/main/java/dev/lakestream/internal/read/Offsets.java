package dev.lakestream.internal.read;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.List;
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
    LogRef log = stream.log(partition);
    long first = TrimMarks.fetch(storage, log);
    return new LogIndex(storage, log)
        .records(first, LogIndex.UNBOUNDED)
        .filter(record -> record.maxTimestamp() >= timestampMillis)
        .map(
            record ->
                new LogSlice(
                    stream, partition, Math.max(first, record.baseOffset()), record.endOffset()))
        .flatMapToLong(slice -> search(storage, slice, timestampMillis).stream())
        .findFirst();
  }

  private static OptionalLong search(Storage storage, LogSlice slice, long timestampMillis) {
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofEnvelopes(storage, TrimPolicy.SKIP, ScanListener.NONE)) {
      scanner.add("", slice);
      for (Fetched<RecordBatch> step = scanner.take(); step != null; step = scanner.take()) {
        RecordBatch batch = step.batch();
        for (int row = 0; batch != null && row < batch.size(); row++) {
          if (batch.timestampMillis(row) >= timestampMillis) {
            return OptionalLong.of(batch.offsets().get(row));
          }
        }
      }
      return OptionalLong.empty();
    }
  }
}
