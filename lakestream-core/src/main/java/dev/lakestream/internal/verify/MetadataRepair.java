package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.FirstCopyFilter;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.IndexScan;
import dev.lakestream.internal.log.IndexSlot;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
  private final List<Place> reused = new ArrayList<>();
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
    stream.logs().forEach(repair::repairTrimMark);
    if (!repair.reused.isEmpty()) {
      throw DATA_LOSS.error(
          "Cannot restore the index of %s: it has WAL sections there that the compacted file does not hold, so two records have one offset. Read them to save them. Then discard_damaged with these offsets gives them up and restores the compacted ones.",
          repair.reused.get(0));
    }
    if (repair.changedFiles) {
      repair.rebuildTables();
    }
    return repair.steps;
  }

  /** A table cannot be filled while the index has a gap or names a lost file. */
  void rebuildTables() {
    if (!tables.enabled(stream).isEmpty()) {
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
   */
  JournalEntry reconcile() {
    reused.clear();
    if (Reading.of(storage, () -> follower.fetchPosition(stream)).failed()) {
      delete(IndexFollower.key(stream));
    }
    long position = follower.raise(stream, 0);
    List<IndexShape> shapes =
        storage.inParallel(stream.logs(), log -> IndexShape.scan(storage, log));
    long headVersion =
        storage
            .retrying(() -> storage.metadata().get(journal.headKey()))
            .map(MetadataStore.Entry::version)
            .orElse(MetadataStore.ABSENT);
    Reading<JournalEntry> head = Reading.of(storage, () -> History.fetchLast(storage, stream));
    JournalEntry last = head.failed() ? JournalEntry.EMPTY : head.value();
    History history = History.fetch(storage, last, position, entry -> true);
    stream.logs().forEach(log -> deleteCovered(log, shapes.get(log.partition())));
    if (head.failed()
        || IndexShape.areAheadOf(shapes, position, last)
        || !canBeApplied(history, position)) {
      long next =
          JournalRestart.nextPosition(storage, stream, shapes, Math.max(position, last.position()));
      JournalEntry restarted = JournalRestart.describe(storage, stream, shapes, last, next);
      // It also fails if the journal only seemed broken, through an old answer.
      if (!journal.tryAppend(restarted, headVersion)) {
        throw UNAVAILABLE.error(
            "Cannot repair the journal of stream %s: it changed meanwhile. Stop the materialization job, and try again.",
            stream.id());
      }
      follower.raise(stream, next);
      steps.add(new Step(null, "Began the journal again from the index, at entry " + next + "."));
      changedFiles = true;
      return restarted;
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
      if (extras != null) {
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
    boolean isInPlace =
        records.stream()
            .flatMap(record -> Stream.ofNullable(record.compacted()))
            .anyMatch(
                found ->
                    found.journalPosition() > last.position()
                        || (found.journalPosition() == extras.journalPosition()
                            && IndexCheck.isLeftOf(range, found.range())));
    if (isInPlace) {
      return;
    }
    if (holdsAll(log, range, records.stream().filter(IndexRecord::isWal).toList())) {
      span.replace(extras.toIndexValue());
      note(range, "Pointed the index at the compacted");
      changedFiles = true;
    } else {
      reused.add(
          Place.of(
              log,
              range.startOffset(),
              Math.max(range.endOffset(), records.get(records.size() - 1).endOffset())));
    }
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

  /** It goes to the first stored record and not to the end, which would hide unread ones. */
  private void repairTrimMark(LogRef log) {
    Reading<Long> mark = MarkCheck.readTrimMark(storage, log);
    AtomicLong end = new AtomicLong(IndexSlot.fetchEndOffset(storage, log));
    if (!mark.failed() && mark.value() > end.get()) {
      new IndexScan(storage, log, end.get())
          .advanceToProvenEnd(record -> end.set(record.endOffset()));
    }
    if (mark.failed() || mark.value() > end.get()) {
      long first =
          IndexSlot.find(storage, log, 0)
              .map(IndexSlot::record)
              .map(record -> isDeleted(record) ? record.endOffset() : record.baseOffset())
              .orElse(0L);
      storage.metadata().put(TrimMarks.key(log), Long.toString(first).getBytes(UTF_8));
      steps.add(
          new Step(
              log.partition(),
              "Moved the trim mark to the first stored offset, "
                  + first
                  + ". Trim again if earlier records should stay hidden."));
    }
  }

  private static boolean isDeleted(IndexRecord record) {
    CompactedExtras compacted = record.compacted();
    return compacted != null && compacted.range().isDeleted();
  }

  private void note(CompactedRange range, String action) {
    steps.add(
        new Step(
            range.partition(),
            action + " offsets " + range.startOffset() + " to " + (range.endOffset() - 1) + "."));
  }
}
