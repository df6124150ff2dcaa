package dev.lakestream.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What one walk over a log's index shows, without a trace of each WAL section. */
final class IndexShape {
  /** The offsets [start, end). */
  record Span(long start, long end) {
    boolean overlaps(long from, long until) {
      return start < until && from < end;
    }
  }

  /** Offsets that no readable record covers, from offset 0 on. */
  final List<Span> gaps = new ArrayList<>();

  /** Runs of WAL sections. */
  final List<Span> uncompacted = new ArrayList<>();

  /** Records that start before the one before them ends. A half-applied change leaves these. */
  final List<IndexRecord> overlapping = new ArrayList<>();

  /** The records of the ranges that we have compacted. */
  final List<IndexRecord> compacted = new ArrayList<>();

  private long covered;
  private long end;

  private IndexShape() {}

  static IndexShape scan(Storage storage, LogRef log) {
    IndexShape shape = new IndexShape();
    IndexSlot.forEach(storage, log, 0, shape::add);
    extend(shape.gaps, shape.covered, shape.end);
    return shape;
  }

  /** The ranges of a stream's logs. */
  static Stream<CompactedExtras> ranges(List<IndexShape> shapes) {
    return shapes.stream()
        .flatMap(shape -> shape.compacted.stream())
        .map(record -> requireNonNull(record.compacted()));
  }

  /** Whether an index at that position has changes that the journal lacks. */
  static boolean areAheadOf(List<IndexShape> shapes, long position, JournalEntry last) {
    return position > last.position()
        || ranges(shapes)
            .anyMatch(
                extras ->
                    extras.journalPosition() > last.position()
                        || extras.range().endOffset()
                            > last.compactedOffset(extras.range().logId()));
  }

  /** Where its first readable record starts. */
  long firstOffset() {
    return gaps.isEmpty() || gaps.get(0).start() > 0 ? 0 : gaps.get(0).end();
  }

  /** The runs of WAL sections below a compacted range. A half-applied entry leaves these. */
  List<Span> skipped() {
    long last = compacted.isEmpty() ? 0 : compacted.get(compacted.size() - 1).endOffset();
    return uncompacted.stream().filter(run -> run.end() < last).toList();
  }

  long endOffset() {
    return end;
  }

  private void add(IndexSlot slot) {
    end = slot.key().endOffset();
    IndexRecord record = slot.record();
    if (record == null) {
      return;
    }
    if (record.baseOffset() < covered) {
      overlapping.add(record);
      // While a change is half applied, the records that it replaces go in any order.
      gaps.removeIf(gap -> gap.start() >= record.baseOffset());
    }
    extend(gaps, covered, record.baseOffset());
    covered = end;
    if (record.compacted() != null) {
      compacted.add(record);
    } else if (record.isWal()) {
      extend(uncompacted, record.baseOffset(), end);
    }
  }

  private static void extend(List<Span> spans, long start, long end) {
    if (start < end) {
      boolean joins = !spans.isEmpty() && spans.get(spans.size() - 1).end() == start;
      long from = joins ? spans.remove(spans.size() - 1).start() : start;
      spans.add(new Span(from, end));
    }
  }
}
