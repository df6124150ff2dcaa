package dev.lakestream.flink.internal.source.reader;

import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.log.IndexRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * How far a reader has come in a split, and how far it has to go. The task's thread moves it;
 * metrics and the {@link EndWatcher} see it from theirs.
 */
final class SplitProgress<T> {
  private static final long UNKNOWN = -1;

  final String id;

  /** Fetched, and not yet wholly emitted. */
  final Deque<Step<T>> steps = new ArrayDeque<>(2);

  /** The scan whose steps count. Null while the split is paused and holds nothing. */
  Step.@Nullable Scan scan;

  private final PartitionSplit split;
  private final AtomicReference<@Nullable IndexRecord> current = new AtomicReference<>();
  private final AtomicReference<@Nullable IndexRecord> furthest = new AtomicReference<>();
  private final AtomicLong offset;
  private volatile long firstEnd = UNKNOWN;
  private volatile boolean paused;

  SplitProgress(PartitionSplit split) {
    this.id = split.splitId();
    this.split = split;
    this.offset = new AtomicLong(split.offset());
  }

  PartitionSplit snapshot() {
    return split.at(offset());
  }

  long offset() {
    return offset.get();
  }

  void moveTo(long nextOffset) {
    // For each record, a volatile write would stall the CPU until its earlier writes are out.
    offset.lazySet(nextOffset);
  }

  boolean isBounded() {
    return split.isBounded();
  }

  boolean isPaused() {
    return paused;
  }

  void setPaused(boolean paused) {
    this.paused = paused;
  }

  void startsIn(IndexRecord record) {
    current.compareAndSet(null, record);
  }

  void readsIn(IndexRecord record) {
    current.set(record);
    reaches(record);
  }

  /** Null if the log is empty. */
  void endsIn(@Nullable IndexRecord record) {
    if (record != null) {
      reaches(record);
    }
    if (!isEndKnown()) {
      firstEnd = end();
    }
  }

  private void reaches(IndexRecord record) {
    furthest.updateAndGet(
        known -> known == null || known.endOffset() < record.endOffset() ? record : known);
  }

  boolean isEndKnown() {
    return firstEnd != UNKNOWN;
  }

  /** Whether it has read all that its partition held when the reader got it. */
  boolean hasCaughtUpOnce() {
    return isEndKnown() && offset() >= firstEnd;
  }

  /** True too until the end is known. */
  boolean hasBacklog() {
    return !isEndKnown() || pendingRecords() > 0;
  }

  long pendingRecords() {
    return Math.max(0, end() - offset());
  }

  /** As the records were appended; compaction makes them smaller. */
  long pendingBytes() {
    IndexRecord last = furthest.get();
    IndexRecord first = current.get();
    return last == null
        ? 0
        : Math.max(
            0, bytesBefore(end(), last) - bytesBefore(offset(), first == null ? last : first));
  }

  private long end() {
    IndexRecord last = furthest.get();
    if (split.isBounded()) {
      return split.until();
    }
    return last == null ? 0 : last.endOffset();
  }

  /** Takes the records of one index record to be of equal size. */
  private static long bytesBefore(long offset, IndexRecord near) {
    double share = (double) Math.max(0, near.endOffset() - offset) / near.value().recordCount();
    return near.key().cumulativeSize() - Math.round(share * near.value().payloadBytes());
  }
}
