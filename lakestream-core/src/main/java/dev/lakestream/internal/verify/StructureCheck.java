package dev.lakestream.internal.verify;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One look at a stream's journal and at all that follows it. Followers are read before the journal,
 * so whatever they have applied is in it, and they can only seem to be behind.
 */
final class StructureCheck {
  // Entries that nobody needs any more still say what the index should hold.
  private static final int APPLIED_ENTRIES_READ = 32;

  private final Storage storage;
  private final Tables tables;
  private final StreamDescriptor stream;
  private final Repair repairMetadata;
  private final List<Finding> findings = new ArrayList<>();

  StructureCheck(Storage storage, Tables tables, StreamDescriptor stream) {
    this.storage = storage;
    this.tables = tables;
    this.stream = stream;
    this.repairMetadata = Repair.repairMetadata(stream.id());
  }

  List<Finding> run() {
    List<TableCheck> tableChecks = new ArrayList<>();
    for (TableFormat format : tables.enabled(stream)) {
      for (TableRole role : TableRole.values()) {
        tableChecks.add(new TableCheck(storage, stream, format, role));
      }
    }
    Reading<Long> position =
        Reading.of(storage, () -> new IndexFollower(storage).fetchPosition(stream));
    Reading<JournalEntry> before = Reading.of(storage, () -> History.fetchLast(storage, stream));
    List<IndexShape> shapes =
        storage.inParallel(stream.logs(), log -> IndexShape.scan(storage, log));
    Reading<JournalEntry> last = Reading.of(storage, () -> History.fetchLast(storage, stream));

    Place place = Place.of(stream.id());
    findings.addAll(
        position.toFindings(
            Fault.UNREADABLE_RECORD, place.at(IndexFollower.key(stream).path()), repairMetadata));
    findings.addAll(
        (last.failed() ? last : before).toFindings(Fault.BROKEN_JOURNAL, place, repairMetadata));
    if (findings.isEmpty()) {
      checkNotBehind(last.value(), position.value(), shapes);
    }
    if (findings.isEmpty()) {
      checkFollowers(before.value(), last.value(), position.value(), shapes, tableChecks);
    } else {
      for (LogRef log : stream.logs()) {
        findings.addAll(new IndexCheck(log, shapes.get(log.partition())).checkAlone());
      }
    }
    tableChecks.forEach(table -> findings.addAll(table.checkAlone()));
    return findings;
  }

  private void checkNotBehind(JournalEntry last, long position, List<IndexShape> shapes) {
    if (IndexShape.areAheadOf(shapes, position, last)) {
      findings.add(
          new Finding(
              Fault.BROKEN_JOURNAL,
              Place.of(stream.id()),
              "The journal ends at entry "
                  + last.position()
                  + ", and the index has changes that it lacks.",
              repairMetadata));
    }
  }

  private void checkFollowers(
      JournalEntry before,
      JournalEntry last,
      long position,
      List<IndexShape> shapes,
      List<TableCheck> tableChecks) {
    History history =
        History.fetch(
            storage,
            last,
            position,
            entry ->
                entry.position() > position - APPLIED_ENTRIES_READ
                    || tableChecks.stream().anyMatch(table -> table.needsBefore(entry)));
    checkChain(history, position, tableChecks);
    List<CompactedExtras> surviving = history.surviving();
    Map<Long, List<CompactedExtras>> byLog =
        surviving.stream().collect(Collectors.groupingBy(extras -> extras.range().logId()));
    for (LogRef log : stream.logs()) {
      findings.addAll(
          new IndexCheck(log, shapes.get(log.partition()))
              .checkAgainst(before, history, byLog.getOrDefault(log.logId(), List.of()), position));
    }
    // A table can be judged only by a sound index and journal.
    if (findings.isEmpty() && stream.logIds().containsAll(last.compactedOffsets().keySet())) {
      List<CompactedRange> indexed = IndexShape.ranges(shapes).map(CompactedExtras::range).toList();
      tableChecks.forEach(table -> findings.addAll(table.checkAgainst(history, position, indexed)));
      List<CompactedRange> unapplied =
          surviving.stream()
              .filter(extras -> extras.journalPosition() > position)
              .map(CompactedExtras::range)
              .toList();
      storage.inParallel(unapplied, this::checkUnapplied).forEach(findings::addAll);
    }
  }

  /** The index still names what the range replaces, so a repair can have it made again. */
  private List<Finding> checkUnapplied(CompactedRange range) {
    Place place = Place.of(stream.log(range.partition()), range.startOffset(), range.endOffset());
    return new ObjectCheck(storage, Verifier.Depth.QUICK)
        .findFlaws(range).stream()
            .map(
                flaw ->
                    new Finding(
                        flaw.fault(),
                        place.at(storage.objects().uri(flaw.key())),
                        flaw.problem() + " Only the journal names it so far.",
                        repairMetadata))
            .toList();
  }

  /** A table whose entries are gone is filled from the index, but one that is damaged stops it. */
  private void checkChain(History history, long position, List<TableCheck> tableChecks) {
    History.Cut cut = history.cut();
    if (cut == null) {
      return;
    }
    Place place = Place.of(stream.id()).at(storage.objects().uri(cut.key()));
    if (history.oldest().position() > position) {
      findings.addAll(cut.reading().toFindings(Fault.BROKEN_JOURNAL, place, repairMetadata));
    } else if (!cut.reading().isMissing()
        && tableChecks.stream().anyMatch(table -> table.needsBefore(history.oldest()))) {
      findings.addAll(
          cut.reading().toFindings(Fault.BROKEN_JOURNAL, place, Repair.rebuildTable(stream.id())));
    }
  }
}
