package dev.lakestream.internal.verify;

import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The journal's ranges that cannot be restored, because new WAL sections have their offsets. */
final class ReusedOffsets {
  /** {@code span} is that of the range together with its sections. */
  private record Conflict(CompactedExtras extras, IndexShape.Span span) {}

  private final List<Conflict> conflicts = new ArrayList<>();

  /** The sections are in order, and there is at least one. */
  void add(CompactedExtras extras, List<IndexRecord> sections) {
    CompactedRange range = extras.range();
    long start = Math.min(range.startOffset(), sections.get(0).baseOffset());
    long end = Math.max(range.endOffset(), sections.get(sections.size() - 1).endOffset());
    conflicts.add(new Conflict(extras, new IndexShape.Span(start, end)));
  }

  void clear() {
    conflicts.clear();
  }

  boolean isEmpty() {
    return conflicts.isEmpty();
  }

  /** What can only be discarded whole, in order. A section joins the ranges that it reaches. */
  List<IndexShape.Span> spans(LogRef log) {
    List<IndexShape.Span> joined = new ArrayList<>();
    for (Conflict conflict : ofLog(log).toList()) {
      IndexShape.Span span = conflict.span();
      while (!joined.isEmpty() && joined.get(joined.size() - 1).end() > span.start()) {
        IndexShape.Span before = joined.remove(joined.size() - 1);
        span =
            new IndexShape.Span(
                Math.min(before.start(), span.start()), Math.max(before.end(), span.end()));
      }
      joined.add(span);
    }
    return joined;
  }

  /** The ranges that hold any of the offsets [start, end), in order. */
  List<CompactedExtras> ranges(LogRef log, long start, long end) {
    return ofLog(log)
        .map(Conflict::extras)
        .filter(extras -> extras.range().startOffset() < end && start < extras.range().endOffset())
        .toList();
  }

  private Stream<Conflict> ofLog(LogRef log) {
    return conflicts.stream()
        .filter(conflict -> conflict.extras().range().logId() == log.logId())
        .sorted(Comparator.comparingLong(conflict -> conflict.extras().range().startOffset()));
  }
}
