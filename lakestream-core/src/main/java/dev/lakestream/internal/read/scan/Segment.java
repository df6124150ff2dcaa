package dev.lakestream.internal.read.scan;

import dev.lakestream.internal.log.IndexRecord;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The offsets [from, until) of a slice that one index record covers. */
final class Segment {
  /** Oldest first, which is also how the sections of one object come to be read together. */
  static final Comparator<Segment> BY_AGE =
      Comparator.<Segment>comparingLong(segment -> segment.record.createdMillis())
          .thenComparingLong(segment -> segment.number);

  final long number;
  final IndexRecord record;
  final long from;
  final long until;

  /** Whether it is void, or cannot match the filter. */
  final boolean isPassed;

  /** Where the log starts, if that must be checked before this is read. */
  @Nullable CompletableFuture<Long> firstOffset;

  /** Set once its bytes have been asked for. */
  Prefetcher.@Nullable Download download;

  Segment(long number, IndexRecord record, long from, long until, boolean isPassed) {
    this.number = number;
    this.record = record;
    this.from = from;
    this.until = until;
    this.isPassed = isPassed;
  }

  boolean needsWalBytes() {
    return !isPassed && record.isWal();
  }
}
