package dev.lakestream.internal.read;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Bounds;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalExtras;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.List;

/**
 * The offsets [from, until) of one partition.
 *
 * @param until {@link LogIndex#UNBOUNDED} to follow the log for ever
 * @param filter what cannot match it may be passed over. Reads that do not go through the stream's
 *     own columns use only what it says of partition, offset and timestamp.
 */
public record LogSlice(
    StreamDescriptor stream, int partition, long from, long until, Filter filter) {

  public LogSlice(StreamDescriptor stream, int partition, long from, long until) {
    this(stream, partition, from, until, Filter.ALL);
  }

  public LogRef log() {
    return stream.log(partition);
  }

  public LogSlice where(Filter newFilter) {
    return new LogSlice(stream, partition, from, until, newFilter);
  }

  public LogSlice between(long newFrom, long newUntil) {
    return new LogSlice(stream, partition, newFrom, newUntil, filter);
  }

  /** False if its partition and offsets alone rule it out. */
  public boolean mayMatch() {
    return mayMatch(Bounds.UNKNOWN);
  }

  /** The part of it that an index record covers. */
  public LogSlice within(IndexRecord record) {
    return between(Math.max(from, record.baseOffset()), Math.min(until, record.endOffset()));
  }

  /** False if the index record rules out its part of the slice. */
  public boolean mayMatch(IndexRecord record) {
    return within(record).mayMatch(timestamps(record));
  }

  /** For a read that does not go through the stream's own columns. */
  public LogSlice byPositionOnly() {
    return where(
        filter.restrictedTo(
            List.of(StreamColumns.PARTITION, StreamColumns.OFFSET, StreamColumns.TIMESTAMP)
                ::contains));
  }

  private boolean mayMatch(Bounds timestamps) {
    return filter.mayMatch(
        column -> {
          if (column.id() == StreamColumns.PARTITION.id()) {
            return Bounds.between(partition, partition);
          } else if (column.id() == StreamColumns.OFFSET.id()) {
            return Bounds.between(from, until - 1);
          }
          return column.id() == StreamColumns.TIMESTAMP.id() ? timestamps : Bounds.UNKNOWN;
        });
  }

  /** Ursa's index records do not say. */
  private static Bounds timestamps(IndexRecord record) {
    WalExtras wal = record.wal();
    CompactedExtras compacted = record.compacted();
    if (wal != null) {
      return Bounds.between(wal.minTimestamp() * 1000, wal.maxTimestamp() * 1000);
    }
    return compacted == null || compacted.range().files().isEmpty()
        ? Bounds.UNKNOWN
        : Bounds.between(
            compacted.range().minTimestamp() * 1000, compacted.range().maxTimestamp() * 1000);
  }
}
