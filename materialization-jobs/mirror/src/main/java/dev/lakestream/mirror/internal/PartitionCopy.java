package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.transaction.Receipt;
import java.util.List;

/** How far one partition is committed, and what has been read of it since. */
final class PartitionCopy {
  private final OffsetPages pages;
  private final long committedOffset;
  private final Totals totals;
  private final int pageCount;
  private final OffsetRuns tail;

  private final OffsetRuns read = new OffsetRuns();
  private long nextToRead;
  private long deletedOffsets;
  private long invalidRecords;

  /**
   * The stored form, in the note of each commit.
   *
   * @param nextOffset in Kafka
   * @param tail the runs after those in pages, but for this commit's
   * @param written this commit's runs, whose offsets in the stream are in its receipt
   */
  record Place(
      long nextOffset, Totals totals, int pages, OffsetRuns.Steps tail, OffsetRuns.Steps written) {
    static Place at(long offset) {
      OffsetRuns.Steps none = new OffsetRuns().toSteps();
      return new Place(offset, new Totals(0, 0, 0), 0, none, none);
    }
  }

  /** What has been copied and skipped since the stream's first commit. */
  record Totals(long records, long deletedOffsets, long invalidRecords) {}

  /** Moves the tail into a page if it has grown long. */
  PartitionCopy(OffsetPages pages, Place committed, List<Receipt.Span> spans) {
    this.pages = pages;
    OffsetRuns written = OffsetRuns.of(committed.written());
    if (written.recordCount() != spans.stream().mapToLong(Receipt.Span::count).sum()) {
      throw CORRUPT.error(
          "Cannot go on mirroring into %s: the receipt of its last commit is damaged. Restore the metadata store from a backup.",
          pages.log());
    }
    OffsetRuns runs = OffsetRuns.of(committed.tail());
    runs.addPlaced(written, spans);
    boolean isFull = runs.size() >= OffsetPages.LEAST_RUNS;
    if (isFull) {
      pages.store(committed.pages(), runs);
    }
    this.pageCount = committed.pages() + (isFull ? 1 : 0);
    this.tail = isFull ? new OffsetRuns() : runs;
    this.committedOffset = committed.nextOffset();
    this.totals = committed.totals();
    this.nextToRead = committedOffset;
  }

  LogRef log() {
    return pages.log();
  }

  long committedOffset() {
    return committedOffset;
  }

  Totals totals() {
    return totals;
  }

  long nextToRead() {
    return nextToRead;
  }

  /** How many runs the next commit adds. */
  int uncommittedRuns() {
    return read.size();
  }

  void add(long offset) {
    read.addUnplaced(offset);
    nextToRead = offset + 1;
  }

  /** Passes over markers, aborted records, and those that compaction has removed. */
  void advanceTo(long offset) {
    nextToRead = Math.max(nextToRead, offset);
  }

  void skipDeleted(long until) {
    deletedOffsets += until - nextToRead;
    nextToRead = until;
  }

  void skipInvalid(long offset) {
    invalidRecords++;
    nextToRead = offset + 1;
  }

  /** Its place once all that was read is committed. */
  Place toPlace() {
    return new Place(
        nextToRead,
        new Totals(
            totals.records() + read.recordCount(),
            totals.deletedOffsets() + deletedOffsets,
            totals.invalidRecords() + invalidRecords),
        pageCount,
        tail.toSteps(),
        read.toSteps());
  }

  /** Where in the stream a consumer goes on that has read all below an offset in Kafka. */
  long fetchCursor(long kafkaOffset) {
    return tail.findCursor(kafkaOffset).orElseGet(() -> pages.fetchCursor(pageCount, kafkaOffset));
  }
}
