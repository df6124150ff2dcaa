package dev.lakestream.internal.verify;

import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;

/** What one walk over a log's index shows, without a trace of each WAL section. */
final class IndexShape {
  /** The offsets [start, end). */
  record Span(long start, long end) {}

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
