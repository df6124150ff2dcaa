package dev.lakestream.internal.operate;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A choice among a stream's dead letters. A run takes in every dead letter between its ends, so the
 * size follows how often the choice alternates, and not how many there are.
 *
 * @param runs by partition, each run's first offset and its last
 */
record OffsetRuns(Map<Integer, NavigableMap<Long, Long>> runs) {
  static OffsetRuns empty() {
    return new OffsetRuns(new TreeMap<>());
  }

  boolean contains(int partition, long offset) {
    NavigableMap<Long, Long> own = runs.get(partition);
    Map.Entry<Long, Long> run = own == null ? null : own.floorEntry(offset);
    return run != null && offset <= run.getValue();
  }

  /**
   * Adds the next dead letter, in offset order.
   *
   * @param previous the offset of the partition's dead letter before it, chosen or not; or -1
   */
  void add(int partition, long offset, long previous) {
    NavigableMap<Long, Long> own = runs.computeIfAbsent(partition, first -> new TreeMap<>());
    Map.Entry<Long, Long> last = own.lastEntry();
    own.put(last != null && last.getValue() == previous ? last.getKey() : offset, offset);
  }

  /** The offset after the partition's last run. */
  long endOffset(int partition) {
    NavigableMap<Long, Long> own = runs.get(partition);
    return own == null ? 0 : own.lastEntry().getValue() + 1;
  }
}
