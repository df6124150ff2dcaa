package dev.lakestream.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Judges one log's index, by itself and against the journal. */
final class IndexCheck {
  private final LogRef log;
  private final IndexShape shape;
  private final List<Finding> findings = new ArrayList<>();

  IndexCheck(LogRef log, IndexShape shape) {
    this.log = log;
    this.shape = shape;
  }

  /** Ursa's cleaner may leave holes below the trim mark. */
  static List<Finding> ofAttached(Storage storage, LogRef log) {
    IndexCheck check = new IndexCheck(log, IndexShape.scan(storage, log));
    Reading<Long> mark = MarkCheck.readTrimMark(storage, log);
    check.checkGaps(
        mark.failed() ? check.shape.firstOffset() : mark.value(), gap -> Repair.BY_CLUSTER);
    check.checkWalOverlaps(Repair.BY_CLUSTER);
    return check.findings;
  }

  /** For a stream whose journal cannot say where the index starts or what it should hold. */
  List<Finding> checkAlone() {
    checkGaps(shape.firstOffset(), this::restoreOrDiscard);
    checkWalOverlaps(Repair.RESTORE_RECORD);
    return findings;
  }

  /**
   * @param before the journal's last entry before the index was scanned
   * @param history the journal afterwards
   * @param surviving its {@link History#surviving()} ranges of this log
   * @param position the index's position before the scan
   */
  List<Finding> checkAgainst(
      JournalEntry before, History history, List<CompactedExtras> surviving, long position) {
    Function<IndexShape.Span, Repair> repair =
        span ->
            covers(surviving, span) ? Repair.repairMetadata(log.stream()) : restoreOrDiscard(span);
    long start = history.last().indexStart(log.logId());
    checkGaps(start, repair);
    checkWalOverlaps(Repair.RESTORE_RECORD);
    long compacted = before.compactedOffset(log.logId());
    if (shape.endOffset() < compacted) {
      IndexShape.Span lost = new IndexShape.Span(Math.max(start, shape.endOffset()), compacted);
      add(
          Fault.INDEX_GAP,
          lost,
          "The index ends before these offsets, which the journal has compacted. Stop the writers: they would use them again.",
          repair.apply(lost));
    }
    JournalEntry applied = history.applied();
    long swapped = applied == null ? 0 : applied.compactedOffset(log.logId());
    for (IndexShape.Span run : shape.uncompacted) {
      if (run.start() < swapped) {
        IndexShape.Span span = new IndexShape.Span(run.start(), Math.min(run.end(), swapped));
        add(
            Fault.INDEX_MISMATCH,
            span,
            "The index has WAL sections here, though it is said to have applied their compaction.",
            repair.apply(span));
      }
    }
    checkRanges(history, surviving, position, repair);
    return findings;
  }

  private void checkRanges(
      History history,
      List<CompactedExtras> surviving,
      long position,
      Function<IndexShape.Span, Repair> repair) {
    Map<Long, List<CompactedRange>> addedAt = new HashMap<>();
    Map<CompactedRange, Long> removedAt = new HashMap<>();
    for (Journal.Step step : history.steps()) {
      addedAt.put(step.position(), ofThisLog(step.change().added()));
      if (step.position() <= position && step.change().kind() != Change.Kind.EXPIRE) {
        ofThisLog(step.change().removed()).forEach(range -> removedAt.put(range, step.position()));
      }
    }
    for (IndexRecord record : shape.compacted) {
      CompactedExtras extras = requireNonNull(record.compacted());
      CompactedRange range = extras.range();
      List<CompactedRange> added = addedAt.get(extras.journalPosition());
      IndexShape.Span span = new IndexShape.Span(record.baseOffset(), record.endOffset());
      if (!fitsItsKey(log, record)
          || (added != null && added.stream().noneMatch(original -> isLeftOf(original, range)))) {
        add(
            Fault.INDEX_MISMATCH,
            span,
            "Its index record is not the one that journal entry "
                + extras.journalPosition()
                + " made.",
            repair.apply(span));
      } else if (extras.journalPosition() == Discard.NO_POSITION
          && overlapsApplied(surviving, position, span)) {
        add(
            Fault.INDEX_MISMATCH,
            span,
            "The index has these offsets as discarded, though the journal still has their range.",
            Repair.repairMetadata(log.stream()));
      } else if (removedAt.getOrDefault(range, 0L) > extras.journalPosition()) {
        add(
            Fault.INDEX_MISMATCH,
            span,
            "The index still has a range that journal entry "
                + removedAt.get(range)
                + " replaced or deleted.",
            Repair.repairMetadata(log.stream()));
      } else if (findings.isEmpty()
          && extras.journalPosition() <= position
          && shape.overlapping.contains(record)) {
        add(
            Fault.INDEX_MISMATCH,
            span,
            "The index still has records that this range replaced.",
            Repair.repairMetadata(log.stream()));
      }
    }
  }

  /** One that is not applied yet may be a merge of the discarded offsets. */
  private static boolean overlapsApplied(
      List<CompactedExtras> ranges, long position, IndexShape.Span span) {
    return ranges.stream()
        .filter(extras -> extras.journalPosition() <= position)
        .map(CompactedExtras::range)
        .anyMatch(range -> span.overlaps(range.startOffset(), range.endOffset()));
  }

  static boolean fitsItsKey(LogRef log, IndexRecord record) {
    CompactedRange range = requireNonNull(record.compacted()).range();
    return range.logId() == log.logId()
        && range.startOffset() == record.baseOffset()
        && range.endOffset() == record.endOffset();
  }

  /** Discarding a damaged file takes it out of its range, and leaves the journal as it is. */
  static boolean isLeftOf(CompactedRange original, CompactedRange range) {
    return original.logId() == range.logId()
        && original.startOffset() == range.startOffset()
        && original.endOffset() == range.endOffset()
        && original.files().containsAll(range.files());
  }

  private List<CompactedRange> ofThisLog(List<CompactedRange> ranges) {
    return ranges.stream().filter(range -> range.logId() == log.logId()).toList();
  }

  private void checkGaps(long start, Function<IndexShape.Span, Repair> repair) {
    for (IndexShape.Span gap : shape.gaps) {
      if (gap.end() > start) {
        IndexShape.Span span = new IndexShape.Span(Math.max(start, gap.start()), gap.end());
        add(
            Fault.INDEX_GAP,
            span,
            "Their index records are missing or unreadable.",
            repair.apply(span));
      }
    }
  }

  private void checkWalOverlaps(Repair repair) {
    for (IndexRecord record : shape.overlapping) {
      if (record.isWal()) {
        findings.add(
            new Finding(
                Fault.INDEX_MISMATCH,
                Place.of(log, record.baseOffset(), record.endOffset())
                    .at(record.key().toKey().path()),
                "This WAL section starts before the record before it ends.",
                repair));
      }
    }
  }

  private static boolean covers(List<CompactedExtras> ranges, IndexShape.Span span) {
    long covered =
        ranges.stream()
            .map(CompactedExtras::range)
            .mapToLong(
                range ->
                    Math.max(
                        0,
                        Math.min(range.endOffset(), span.end())
                            - Math.max(range.startOffset(), span.start())))
            .sum();
    return covered == span.end() - span.start();
  }

  private Repair restoreOrDiscard(IndexShape.Span span) {
    return Repair.restoreOrDiscard("these index records", log, span.start(), span.end());
  }

  private void add(Fault fault, IndexShape.Span span, String problem, Repair repair) {
    findings.add(new Finding(fault, Place.of(log, span.start(), span.end()), problem, repair));
  }
}
