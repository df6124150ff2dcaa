package dev.lakestream.internal.read.plan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Counts from the index alone. */
public final class RowCounts {
  private RowCounts() {}

  /**
   * An exact count of some parts of a read.
   *
   * @param uncounted the other parts, in order, which must be read to be counted
   */
  public record Count(long rows, List<LogSlice> uncounted) {}

  /** The offsets that the stream holds. Void ones, dead letters and tombstones are among them. */
  public static long estimate(Storage storage, StreamDescriptor stream) {
    List<Long> earliest = Offsets.earliest(storage, stream);
    List<Long> latest = Offsets.latest(storage, stream);
    return IntStream.range(0, latest.size())
        .mapToLong(partition -> latest.get(partition) - earliest.get(partition))
        .sum();
  }

  /** What {@code StreamScanner#ofRecords} would give for bounded slices with no filter. */
  public static Count ofRecords(Storage storage, List<LogSlice> slices) {
    return count(storage, slices, false);
  }

  /** The same for {@code StreamScanner#ofRows}. Only compaction tells which records are rows. */
  public static Count ofRows(Storage storage, List<LogSlice> slices) {
    return count(storage, slices, true);
  }

  private static Count count(Storage storage, List<LogSlice> slices, boolean typed) {
    List<Count> counts = storage.inParallel(slices, slice -> count(storage, slice, typed));
    return new Count(
        counts.stream().mapToLong(Count::rows).sum(),
        counts.stream().flatMap(count -> count.uncounted().stream()).toList());
  }

  private static Count count(Storage storage, LogSlice slice, boolean typed) {
    // Only a scan knows whether trimmed offsets are to fail it.
    if (slice.from() < storage.retrying(() -> TrimMarks.fetchEnforced(storage, slice.log()))) {
      return new Count(0, List.of(slice));
    }
    LogIndex index = new LogIndex(storage, slice.log());
    FirstCopyFilter copies = new FirstCopyFilter(index);
    List<LogSlice> uncounted = new ArrayList<>();
    long rows = 0;
    long from = slice.from();
    long countedUntil = from;
    for (Iterator<IndexRecord> all = index.records(from, slice.until()).iterator();
        all.hasNext(); ) {
      IndexRecord record = all.next();
      LogSlice part = slice.between(from, slice.until()).within(record);
      OptionalLong known = known(part, record, copies, typed);
      if (known.isPresent()) {
        uncounted.add(slice.between(countedUntil, from));
        rows += known.getAsLong();
        countedUntil = part.until();
      }
      from = part.until();
    }
    uncounted.add(slice.between(countedUntil, slice.until()));
    return new Count(rows, uncounted.stream().filter(part -> part.from() < part.until()).toList());
  }

  private static OptionalLong known(
      LogSlice part, IndexRecord record, FirstCopyFilter copies, boolean typed) {
    long offsets = part.until() - part.from();
    CompactedExtras compacted = record.compacted();
    if (compacted == null) {
      // A broker's entries may hold transaction markers, which take offsets and are no records.
      return typed || record.wal() == null
          ? OptionalLong.empty()
          : OptionalLong.of(copies.isVoid(record) ? 0 : offsets);
    }
    CompactedRange range = compacted.range();
    if (range.isDeleted() || (typed && range.deadLetterCount() > 0)) {
      // A read reports what it leaves out, and may have to fail.
      return OptionalLong.empty();
    }
    long stored = range.rowCount() + range.deadLetterCount();
    long span = range.endOffset() - range.startOffset();
    return stored == span || offsets == span
        ? OptionalLong.of(Math.min(stored, offsets))
        : OptionalLong.empty();
  }
}
