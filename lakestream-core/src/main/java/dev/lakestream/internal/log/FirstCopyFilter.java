package dev.lakestream.internal.log;

import java.util.HashMap;
import java.util.Map;

/**
 * Decides which WAL index records count, as every reader of the log does alike. No lock can stop a
 * resent put or a committer that wakes up late, so an object may be indexed twice; the first copy
 * wins. Fastest when given a log's records in order.
 */
public final class FirstCopyFilter {
  private static final int LEAST_REMEMBERED = 64;

  private final LogIndex index;

  // The base offset of the last copy of each object in [knownFrom, knownUntil).
  private final Map<String, Long> copies = new HashMap<>();
  private long knownFrom;
  private long knownUntil;

  private int forgetAtSize = LEAST_REMEMBERED;
  private long lowestRecentFloor = Long.MAX_VALUE;

  public FirstCopyFilter(LogIndex index) {
    this.index = index;
  }

  /** Whether readers must pass over this record's offsets. */
  public boolean isVoid(IndexRecord record) {
    if (record.baseOffset() != knownUntil || record.compacted() != null) {
      copies.clear();
      knownFrom = record.compacted() == null ? record.baseOffset() : record.endOffset();
    }
    WalExtras wal = record.wal();
    boolean isVoid = wal != null && (record.isLate() || hasEarlierCopy(record, wal.floor()));
    knownUntil = record.endOffset();
    return isVoid;
  }

  private boolean hasEarlierCopy(IndexRecord record, long floor) {
    if (floor < knownFrom) {
      index.searchAppends(
          floor,
          knownFrom,
          append -> copies.merge(append.location(), append.baseOffset(), Math::max));
      knownFrom = floor;
    }
    Long earlier = copies.put(record.location(), record.baseOffset());
    lowestRecentFloor = Math.min(lowestRecentFloor, floor);
    if (copies.size() >= forgetAtSize) {
      forgetBelow(lowestRecentFloor);
    }
    return earlier != null && earlier >= floor;
  }

  private void forgetBelow(long offset) {
    copies.values().removeIf(baseOffset -> baseOffset < offset);
    knownFrom = Math.max(knownFrom, offset);
    forgetAtSize = copies.size() + Math.max(LEAST_REMEMBERED, copies.size() / 2);
    lowestRecentFloor = Long.MAX_VALUE;
  }
}
