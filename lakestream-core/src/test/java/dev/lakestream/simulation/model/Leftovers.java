package dev.lakestream.simulation.model;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexScan;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableContents;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.transaction.WriteRemains;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What must be done and gone some time after faults have stopped. */
public final class Leftovers {
  private final Storage truth;
  private final Ledger ledger;
  private final Tables tables;

  public Leftovers(Storage truth, Ledger ledger, Tables tables) {
    this.truth = truth;
    this.ledger = ledger;
    this.tables = tables;
  }

  public List<String> unfinishedWork() {
    List<String> work = new ArrayList<>();
    for (StreamModel model : ledger.live()) {
      StreamDescriptor stream = model.descriptor;
      JournalEntry last = new Journal(truth, stream.ref()).fetchLast();
      for (LogModel log : model.logs) {
        if (last.compactedOffset(log.log.logId()) < log.end) {
          work.add("compaction of " + log.log);
        }
        long start = TrimMarks.fetchEnforced(truth, log.log);
        long unneeded = Math.min(start, last.tableStart(log.log.logId()));
        if (indexed(log)
            .anyMatch(range -> range.endOffset() <= unneeded && !range.files().isEmpty())) {
          work.add("retention of " + log.log);
        }
      }
      if (new IndexFollower(truth).fetchPosition(stream) < last.position()) {
        work.add("the index of " + stream.id());
      }
      for (TableFormat format : tables.enabled(stream)) {
        for (TableRole role : TableRole.values()) {
          if (format.inspect(stream, role).map(TableContents::position).orElse(-1L)
              < role.lastChange(last)) {
            work.add(format.kind() + " table " + role.tableName(stream.id()));
          }
        }
      }
      new StagedWork(truth, stream.ref())
          .list().stream()
              .filter(transaction -> transaction.phase() != StagedWork.Phase.ABORTED)
              .forEach(transaction -> work.add(transaction.toString()));
    }
    return work;
  }

  /** All objects but those that a live stream needs, and index records of dropped streams. */
  public List<String> garbage(List<String> keys, List<MetadataStore.Entry> records) {
    Set<String> needed = new HashSet<>();
    List<String> tableFolders =
        new ArrayList<>(List.of(WriteRemains.DECISION_MANIFESTS, "lakestream.json"));
    Set<String> logIds = new HashSet<>();
    for (StreamModel model : ledger.live()) {
      StreamDescriptor stream = model.descriptor;
      needed.add(new Journal(truth, stream.ref()).fetchHead().key());
      model.logs.stream()
          .flatMap(this::indexed)
          .forEach(range -> range.files().forEach(file -> needed.add(file.key())));
      for (TableRole role : TableRole.values()) {
        tableFolders.add(role.folder(stream) + "/_iceberg/");
        tableFolders.add(role.folder(stream) + "/_delta_log/");
      }
      stream.logIds().forEach(logId -> logIds.add(Long.toString(logId)));
    }
    return Stream.concat(
            keys.stream()
                .filter(
                    key ->
                        !needed.contains(key) && tableFolders.stream().noneMatch(key::startsWith)),
            records.stream()
                .map(MetadataStore.Entry::key)
                .filter(key -> !key.path().startsWith("/") && !logIds.contains(key.partitionKey()))
                .map(Key::path))
        .toList();
  }

  private Stream<CompactedRange> indexed(LogModel log) {
    List<CompactedRange> ranges = new ArrayList<>();
    new IndexScan(truth, log.log, 0)
        .advance(
            record -> Stream.ofNullable(record.compacted()).forEach(c -> ranges.add(c.range())));
    return ranges.stream();
  }
}
