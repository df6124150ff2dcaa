package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes a stream's journal, index and trim marks agree again, and gives up no record. The index is
 * restored from the journal if that is whole, and otherwise the journal from the index. Safe to
 * repeat; it changes nothing in a sound stream that is caught up.
 */
public final class MetadataRepair {
  /** One change that was made. */
  public record Step(@Nullable Integer partition, String action) {}

  private final Storage storage;
  private final Tables tables;
  private final StreamDescriptor stream;
  private final Journal journal;
  private final IndexFollower follower;
  private final List<Step> steps = new ArrayList<>();
  private final ReusedOffsets reused = new ReusedOffsets();
  private final List<Place> uncompactable = new ArrayList<>();
  private boolean changedFiles;

  MetadataRepair(Storage storage, Tables tables, StreamDescriptor stream) {
    this.storage = storage;
    this.tables = tables;
    this.stream = stream;
    this.journal = new Journal(storage, stream.ref());
    this.follower = new IndexFollower(storage);
  }

  public static List<Step> run(Storage storage, Tables tables, StreamDescriptor stream) {
    MetadataRepair repair = new MetadataRepair(storage, tables, stream);
    repair.deleteUnreadableNotes();
    repair.reconcile();
    stream.logs().forEach(log -> TrimMarkRepair.run(storage, log).ifPresent(repair.steps::add));
    if (repair.isJournalBlocked()) {
      throw CORRUPT.error(
          "Cannot begin the journal again: the WAL sections of %s lie below a compacted range, and cannot be compacted. Call verify, restore or discard what is damaged there, and try again.",
          repair.uncompactable.get(0));
    }
    stream.logs().forEach(log -> repair.requireNotReused(log, 0, Long.MAX_VALUE));
    if (repair.changedFiles) {
      repair.rebuildTables();
    }
    return repair.steps;
  }

  void requireNotReused(LogRef log, long start, long end) {
    for (IndexShape.Span span : reused.spans(log)) {
      if (span.overlaps(start, end)) {
        throw DATA_LOSS.error(
            "Cannot restore the index of %s: it has WAL sections there that the compacted file does not hold, so two records have one offset. Read them to save them. Then discard_damaged with start_offset %d and end_offset %d gives them up and restores the compacted ones.",
            Place.of(log, span.start(), span.end()), span.start(), span.end());
      }
    }
  }

  ReusedOffsets reused() {
    return reused;
  }

  /** Whether damaged sections keep a broken journal from beginning again. */
  boolean isJournalBlocked() {
    return !uncompactable.isEmpty();
  }

  /** A table cannot be filled while the index has a gap or names a lost file. */
  void rebuildTables() {
    if (isJournalBlocked() || !reused.isEmpty()) {
      steps.add(new Step(null, "More is damaged; verify again."));
    } else if (!tables.enabled(stream).isEmpty()) {
      Reading<?> rebuilt = Reading.of(storage, () -> TableRepair.rebuild(storage, tables, stream));
      steps.add(
          new Step(
              null,
              rebuilt.failed()
                  ? "Left the tables as they are, since more is damaged; verify again. "
                      + rebuilt.problem()
                  : "Rebuilt the tables."));
    }
  }

  List<Step> steps() {
    return steps;
  }

  private void deleteUnreadableNotes() {
    RecordCheck records = new RecordCheck(storage);
    records.notesOf(stream).stream().filter(records::isUnreadable).forEach(this::delete);
  }

  private void delete(Key key) {
    storage.metadata().delete(key);
    steps.add(new Step(null, "Deleted the unreadable record " + key.path() + "."));
  }

  /**
   * Returns the journal's last entry, which the index has applied unless offsets were used twice.
   * It is the empty one if {@link #isJournalBlocked}.
   */
  JournalEntry reconcile() {
    reused.clear();
    uncompactable.clear();
    if (Reading.of(storage, () -> follower.fetchPosition(stream)).failed()) {
      delete(IndexFollower.key(stream));
    }
    long position = follower.raise(stream, 0);
    List<IndexShape> shapes = scanIndex();
    long headVersion =
        storage
            .retrying(() -> storage.metadata().get(journal.headKey()))
            .map(MetadataStore.Entry::version)
            .orElse(MetadataStore.ABSENT);
    Reading<JournalEntry> head = Reading.of(storage, () -> History.fetchLast(storage, stream));
    JournalEntry last = head.failed() ? JournalEntry.EMPTY : head.value();
    stream.logs().forEach(log -> requireNoSectionBelow(log, last.indexStart(log.logId())));
    History history = History.fetch(storage, last, position, entry -> true);
    stream.logs().forEach(log -> deleteCovered(log, shapes.get(log.partition())));
    if (head.failed()
        || IndexShape.areAheadOf(shapes, position, last)
        || !canBeApplied(history, position)) {
      return restartJournal(last, position, headVersion);
    }
    history.surviving().forEach(extras -> restore(extras, last));
    if (reused.isEmpty()) {
      follower.follow(stream, journal, last);
      stream
          .logs()
          .forEach(log -> new LogIndex(storage, log).deleteBelow(last.indexStart(log.logId())));
    }
    return last;
  }

  /** Retention deletes only compacted records, so a section down there took its offsets again. */
  private void requireNoSectionBelow(LogRef log, long indexStart) {
    if (indexStart > 0
        && IndexSpan.fetch(storage, log, 0, indexStart).records().stream()
            .anyMatch(IndexRecord::isWal)) {
      throw DATA_LOSS.error(
          "Cannot repair %s: its index was lost, and new records have taken offsets below %d, which retention had deleted. A repair would delete them too. Restore the metadata store from a backup, or copy the stream to a new one.",
          log, indexStart);
    }
  }

  private List<IndexShape> scanIndex() {
    return storage.inParallel(stream.logs(), log -> IndexShape.scan(storage, log));
  }

  private JournalEntry restartJournal(JournalEntry old, long position, long headVersion) {
    // Anew, without the records that were left under a range.
    List<IndexShape> shapes = scanIndex();
    List<CompactedRange> added = new ArrayList<>();
    for (LogRef log : stream.logs()) {
      shapes.get(log.partition()).skipped().forEach(run -> added.addAll(compact(log, run)));
    }
    if (isJournalBlocked()) {
      return JournalEntry.EMPTY;
    }
    long next =
        JournalRestart.nextPosition(storage, stream, shapes, Math.max(position, old.position()));
    JournalEntry restarted = JournalRestart.describe(storage, stream, shapes, added, old, next);
    // It also fails if the journal only seemed broken, through an old answer.
    if (!journal.tryAppend(restarted, headVersion)) {
      throw UNAVAILABLE.error(
          "Cannot repair the journal of stream %s: it changed meanwhile. Stop the materialization job, and try again.",
          stream.id());
    }
    // Until the position is raised the journal counts as cut, so an interrupted call begins again.
    for (CompactedRange range : added) {
      new LogIndex(storage, stream.log(range.partition())).swap(new CompactedExtras(next, range));
      note(range, "Compacted");
    }
    follower.raise(stream, next);
    steps.add(new Step(null, "Began the journal again from the index, at entry " + next + "."));
    changedFiles = true;
    return restarted;
  }

  private List<CompactedRange> compact(LogRef log, IndexShape.Span run) {
    CompactionTask task = new CompactionTask(stream.ref(), log.partition(), run.start(), run.end());
    Reading<List<CompactedRange>> ranges =
        Reading.of(storage, () -> Compactor.run(storage, stream, task, () -> false));
    if (ranges.failed() || ranges.value().isEmpty()) {
      uncompactable.add(Place.of(log, run.start(), run.end()));
      return List.of();
    }
    return ranges.value();
  }

  private boolean canBeApplied(History history, long position) {
    ObjectCheck objects = new ObjectCheck(storage, Verifier.Depth.QUICK);
    boolean isWhole = history.cut() == null || history.oldest().position() <= position;
    return isWhole
        && history.surviving().stream()
            .filter(extras -> extras.journalPosition() > position)
            .allMatch(extras -> objects.findFlaws(extras.range()).isEmpty());
  }

  private void deleteCovered(LogRef log, IndexShape shape) {
    for (IndexRecord record : shape.overlapping) {
      CompactedExtras extras = record.compacted();
      if (extras != null && IndexCheck.fitsItsKey(log, record)) {
        new LogIndex(storage, log).swap(extras);
        note(extras.range(), "Deleted the index records that were left under");
      }
    }
  }

  private void restore(CompactedExtras extras, JournalEntry last) {
    CompactedRange range = extras.range();
    LogRef log = stream.log(range.partition());
    IndexSpan span = IndexSpan.fetch(storage, log, range.startOffset(), range.endOffset());
    List<IndexRecord> records = span.records();
    if (records.stream().anyMatch(record -> isInPlace(log, record, extras, last))) {
      return;
    }
    List<IndexRecord> sections = records.stream().filter(IndexRecord::isWal).toList();
    if (holdsAll(log, range, sections)) {
      span.replace(extras.toIndexValue());
      note(range, "Pointed the index at the compacted");
      changedFiles = true;
    } else {
      reused.add(extras, sections);
    }
  }

  /** Whether the record is that range, or has replaced it since. */
  private static boolean isInPlace(
      LogRef log, IndexRecord record, CompactedExtras extras, JournalEntry last) {
    CompactedExtras found = record.compacted();
    if (found == null || !IndexCheck.fitsItsKey(log, record)) {
      return false;
    }
    CompactedRange range = extras.range();
    if (found.journalPosition() == extras.journalPosition()) {
      return IndexCheck.isLeftOf(range, found.range());
    }
    boolean covers =
        record.baseOffset() <= range.startOffset() && range.endOffset() <= record.endOffset();
    return found.journalPosition() > (covers ? extras.journalPosition() : last.position());
  }

  /** An index that lost its end gives the same offsets to new records, which must not vanish. */
  private boolean holdsAll(LogRef log, CompactedRange range, List<IndexRecord> sections) {
    if (sections.isEmpty()) {
      return true;
    }
    Set<Append> appends =
        Set.copyOf(storage.retrying(() -> Append.fetchAll(storage.objects(), range)));
    Set<String> locations = appends.stream().map(Append::location).collect(Collectors.toSet());
    FirstCopyFilter copies = new FirstCopyFilter(new LogIndex(storage, log));
    return sections.stream()
        .allMatch(
            section ->
                section.endOffset() <= range.endOffset()
                    && (locations.contains(section.location())
                        || appends.contains(Append.of(section).withoutLocation())
                        || copies.isVoid(section)));
  }

  void note(CompactedRange range, String action) {
    steps.add(
        new Step(
            range.partition(),
            action + " offsets " + range.startOffset() + " to " + (range.endOffset() - 1) + "."));
  }
}
