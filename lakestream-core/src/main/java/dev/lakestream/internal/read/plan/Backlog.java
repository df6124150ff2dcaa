package dev.lakestream.internal.read.plan;

import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.Storage;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Shares a limit among bounded slices in proportion to their size, so that a reader that catches up
 * in steps advances through its partitions together. Each result is the start of the slice in the
 * same place.
 */
public final class Backlog {
  private Backlog() {}

  public static long offsets(List<LogSlice> slices) {
    return slices.stream().mapToLong(Backlog::offsets).sum();
  }

  /** Exactly {@code limit} offsets in all, if there are that many. */
  public static List<LogSlice> limitOffsets(List<LogSlice> slices, long limit) {
    List<Long> shares = share(slices.stream().map(Backlog::offsets).toList(), limit);
    return IntStream.range(0, slices.size())
        .mapToObj(i -> first(slices.get(i), shares.get(i)))
        .toList();
  }

  /**
   * About {@code limit} bytes, as they were written to the WAL, taking the records of an index
   * record to be of one size. A slice keeps at least one offset, so no record is too large to pass.
   */
  public static List<LogSlice> limitBytes(Storage storage, List<LogSlice> slices, long limit) {
    List<Long> sizes = storage.inParallel(slices, slice -> bytes(storage, slice));
    List<Long> shares = share(sizes, limit);
    return storage.inParallel(
        IntStream.range(0, slices.size()).boxed().toList(),
        i ->
            shares.get(i).equals(sizes.get(i))
                ? slices.get(i)
                : firstBytes(storage, slices.get(i), shares.get(i)));
  }

  private static List<Long> share(List<Long> wants, long limit) {
    long total = wants.stream().mapToLong(want -> want).sum();
    if (total <= limit) {
      return wants;
    }
    // One each comes first, or a quiet partition would wait for as long as another is busy.
    long waiting = wants.stream().filter(want -> want > 0).count();
    long least = waiting <= limit ? 1 : 0;
    long reserved = least * waiting;
    List<Long> shares = new ArrayList<>();
    long wanted = 0;
    long given = 0;
    for (long want : wants) {
      long first = Math.min(want, least);
      wanted += want - first;
      // Rounding the running total, not each share, is what makes the sum exact.
      long due = scale(wanted, limit - reserved, total - reserved);
      shares.add(first + due - given);
      given = due;
    }
    return shares;
  }

  private static long bytes(Storage storage, LogSlice slice) {
    if (offsets(slice) == 0) {
      return 0;
    }
    LogIndex index = new LogIndex(storage, slice.log());
    IndexRecord first = index.records(slice.from(), slice.from() + 1).findFirst().orElseThrow();
    IndexRecord last = index.records(slice.until() - 1, slice.until()).findFirst().orElseThrow();
    return Math.max(1, bytesBefore(last, slice.until()) - bytesBefore(first, slice.from()));
  }

  private static long bytesBefore(IndexRecord record, long offset) {
    return record.key().cumulativeSize() - bytesOf(record, record.endOffset() - offset);
  }

  private static LogSlice firstBytes(Storage storage, LogSlice slice, long limit) {
    Iterator<IndexRecord> records =
        new LogIndex(storage, slice.log()).records(slice.from(), slice.until()).iterator();
    long until = slice.from();
    long left = limit;
    while (records.hasNext()) {
      IndexRecord record = records.next();
      long bytes = bytesOf(record, record.endOffset() - until);
      if (bytes > left) {
        until += scale(record.value().recordCount(), left, record.value().payloadBytes());
        break;
      }
      left -= bytes;
      until = record.endOffset();
    }
    return first(slice, Math.max(1, until - slice.from()));
  }

  private static long bytesOf(IndexRecord record, long offsets) {
    return scale(record.value().payloadBytes(), offsets, record.value().recordCount());
  }

  private static long scale(long value, long numerator, long denominator) {
    return BigInteger.valueOf(value)
        .multiply(BigInteger.valueOf(numerator))
        .divide(BigInteger.valueOf(denominator))
        .longValueExact();
  }

  private static long offsets(LogSlice slice) {
    return slice.until() - slice.from();
  }

  private static LogSlice first(LogSlice slice, long offsets) {
    return slice.between(slice.from(), slice.from() + Math.min(offsets, offsets(slice)));
  }
}
