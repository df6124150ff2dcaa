package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives up records that are lost for good, so that readers and compaction can go on. Their offsets
 * become a gap like that of a void record. It refuses offsets whose records can still be read.
 */
public final class Discard {
  private static final Logger LOG = LoggerFactory.getLogger(Discard.class);
  private static final long SECOND_LOOK_MILLIS = 1000;

  /** The journal position of a range that no entry made. */
  static final long NO_POSITION = 0;

  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogRef log;
  private final long start;
  private final long end;
  private final MetadataRepair repair;

  private Discard(
      Storage storage, Tables tables, StreamDescriptor stream, LogRef log, long start, long end) {
    this.storage = storage;
    this.stream = stream;
    this.log = log;
    this.start = start;
    this.end = end;
    this.repair = new MetadataRepair(storage, tables, stream);
  }

  /**
   * Discards what is damaged of the offsets [start, end).
   *
   * @param trims whether to trim the partition to {@code end} first, so that no reader passes the
   *     gap without being told
   */
  public static List<MetadataRepair.Step> run(
      Storage storage,
      Tables tables,
      StreamDescriptor stream,
      int partition,
      long start,
      long end,
      boolean trims) {
    Discard discard = new Discard(storage, tables, stream, stream.log(partition), start, end);
    if (start < 0 || end <= start || end - start > Integer.MAX_VALUE) {
      throw discard.refusal("that is no range of offsets");
    }
    return discard.run(trims);
  }

  private List<MetadataRepair.Step> run(boolean trims) {
    // What the journal can bring back is not lost.
    JournalEntry last = repair.reconcile();
    discard(last, trims);
    if (start < last.compactedOffset(log.logId()) || repair.isJournalBlocked()) {
      repair.reconcile();
      repair.requireNotReused(log, start, end);
      repair.rebuildTables();
    }
    return repair.steps();
  }

  private void discard(JournalEntry last, boolean trims) {
    long compacted = last.compactedOffset(log.logId());
    long first = last.indexStart(log.logId());
    for (IndexShape.Span reused : repair.reused().spans(log)) {
      if (reused.overlaps(start, end) && (reused.start() < start || reused.end() > end)) {
        throw refusal(
            "they cut through the offsets that were used twice, with start_offset "
                + reused.start()
                + " and end_offset "
                + reused.end());
      }
      first = Math.min(first, reused.start());
    }
    if (start < first || end > Math.max(compacted, IndexSlot.fetchEndOffset(storage, log))) {
      throw refusal("the partition does not have them all");
    }
    IndexSpan span = IndexSpan.fetch(storage, log, start, end);
    List<Flaw> flaws = new ArrayList<>();
    span.records().forEach(record -> flaws.addAll(requireDamaged(record, compacted)));
    // An old answer can fake a gap.
    storage.pause(SECOND_LOOK_MILLIS);
    if (!IndexSpan.fetch(storage, log, start, end).slots().equals(span.slots())) {
      throw refusal("their index records are changing");
    }
    List<MetadataRepair.Step> steps = repair.steps();
    if (trims) {
      TrimMarks.hideBelow(storage, log, end);
      steps.add(
          new MetadataRepair.Step(log.partition(), "Trimmed the partition to offset " + end + "."));
    }
    String lost = replace(span, flaws, compacted);
    LOG.warn("Discarded {} of offsets {} to {} of {}", lost, start, end - 1, log);
    steps.add(
        new MetadataRepair.Step(
            log.partition(),
            "Discarded " + lost + " of offsets " + start + " to " + (end - 1) + "."));
  }

  private List<Flaw> requireDamaged(IndexRecord record, long compacted) {
    if (record.baseOffset() < start || record.endOffset() > end) {
      throw refusal(
          "they cut through the index record with start_offset "
              + record.baseOffset()
              + " and end_offset "
              + record.endOffset());
    }
    if (isSuperseded(record)) {
      return List.of();
    }
    List<Flaw> flaws =
        new ObjectCheck(storage, Verifier.Depth.FULL)
            .findFlaws(stream, log, record).stream()
                .filter(flaw -> flaw.fault().isDamage())
                .toList();
    CompactedExtras extras = record.compacted();
    boolean isMisplaced =
        extras == null ? record.baseOffset() < compacted : !IndexCheck.fitsItsKey(log, record);
    if (flaws.isEmpty() && !isMisplaced) {
      throw refusal(
          "offsets "
              + record.baseOffset()
              + " to "
              + (record.endOffset() - 1)
              + " are not damaged, or no longer");
    }
    if (flaws.isEmpty() && extras == null && !record.isLate()) {
      throw INVALID.error(
          "Cannot discard %s: the WAL section there is intact, and may be the only copy of its records, since the journal no longer has the range that replaced it. Restore its index record from a backup. Or delete the metadata record %s and call repair_metadata, which keeps the section's records in place of that range's.",
          Place.of(log, record.baseOffset(), record.endOffset()),
          new Journal(storage, stream.ref()).headKey().path());
    }
    if (extras != null
        && !isMisplaced
        && (record.baseOffset() != start || record.endOffset() != end)) {
      throw refusal("a compacted range must be discarded by itself, so that its intact file stays");
    }
    return flaws;
  }

  /** Whether it has offsets of a range that the journal can bring back once it is gone. */
  private boolean isSuperseded(IndexRecord record) {
    return !repair.reused().ranges(log, record.baseOffset(), record.endOffset()).isEmpty();
  }

  /** Says what is gone. */
  private String replace(IndexSpan span, List<Flaw> flaws, long compacted) {
    CompactedExtras only =
        span.records().stream()
            .filter(record -> record.compacted() != null && IndexCheck.fitsItsKey(log, record))
            .filter(record -> !isSuperseded(record))
            .findAny()
            .map(IndexRecord::compacted)
            .orElse(null);
    if (only != null) {
      CompactedRange range = only.range();
      CompactedRange rest =
          range.keeping(file -> flaws.stream().noneMatch(flaw -> flaw.key().equals(file.key())));
      span.replace(new CompactedExtras(only.journalPosition(), rest).toIndexValue());
      return (range.rowCount() - rest.rowCount())
          + " rows and "
          + (range.deadLetterCount() - rest.deadLetterCount())
          + " dead letters";
    }
    long cut = Math.max(start, Math.min(compacted, end));
    // From the end, so that an interruption leaves a gap, which verify finds and a repair fills.
    if (cut < end) {
      (cut == start ? span : IndexSpan.fetch(storage, log, cut, end)).replace(voidSection(cut));
    }
    List<CompactedExtras> restored = repair.reused().ranges(log, start, cut);
    long until = cut;
    for (int i = restored.size() - 1; i >= 0; i--) {
      CompactedRange range = restored.get(i).range();
      putEmptyRange(range.endOffset(), until);
      IndexSpan.fetch(storage, log, range.startOffset(), range.endOffset())
          .replace(restored.get(i).toIndexValue());
      repair.note(range, "Pointed the index at the compacted");
      until = range.startOffset();
    }
    putEmptyRange(start, until);
    return restored.isEmpty() ? "all records" : "the WAL sections";
  }

  private void putEmptyRange(long from, long until) {
    if (from < until) {
      CompactedRange range = CompactedRange.empty(log, from, until, stream.schema().version());
      IndexSpan.fetch(storage, log, from, until)
          .replace(new CompactedExtras(NO_POSITION, range).toIndexValue());
    }
  }

  /** Its deadline has always passed, so readers and compaction pass over it and fetch nothing. */
  private IndexValue voidSection(long from) {
    return new WalSection(
            "discarded",
            true,
            0,
            List.of(Math.toIntExact(end - from)),
            0,
            0,
            0,
            stream.schema().version(),
            0,
            0)
        .toIndexValue(from, 0);
  }

  private LakestreamException refusal(String reason) {
    return INVALID.error(
        "Cannot discard from start_offset %d to end_offset %d of %s: %s. Call verify, and use the statement that it gives.",
        start, end, log, reason);
  }
}
