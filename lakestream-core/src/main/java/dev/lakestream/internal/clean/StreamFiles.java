package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.journal.DataFileKeys;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexScan;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.ObjectStore.Listed;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.table.Tables;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One look at a stream's Parquet files, journal entries and Iceberg metadata. */
final class StreamFiles {
  private final Pass pass;
  private final Storage storage;
  private final OwnedStreams streams;
  private final Tables tables;
  private final StreamDescriptor stream;
  private final Journal journal;
  private final Layout layout;

  private final Set<String> named = new HashSet<>();

  /** By partition, the index's ranges by their start. */
  private final List<NavigableMap<Long, CompactedRange>> indexed = new ArrayList<>();

  /** The position of each role's table that is furthest behind. */
  private final Map<TableRole, Long> tablePositions = new EnumMap<>(TableRole.class);

  StreamFiles(Pass pass, OwnedStreams streams, Tables tables, StreamDescriptor stream) {
    this.pass = pass;
    this.storage = pass.storage();
    this.streams = streams;
    this.tables = tables;
    this.stream = stream;
    this.journal = new Journal(storage, stream.ref());
    this.layout = new Layout(storage);
  }

  void clean() {
    List<Listed> dataFiles = layout.dataFiles(stream);
    List<Listed> entries = layout.journalEntries(stream);
    Map<TableRole, List<Listed>> icebergFiles = new EnumMap<>(TableRole.class);
    Stream.of(TableRole.values())
        .forEach(role -> icebergFiles.put(role, layout.icebergFiles(stream, role)));

    // In the order in which a file's name is handed on, so that none slips between two looks.
    Journal.Keyed last = storage.retrying(journal::fetchHead);
    long indexPosition = storage.retrying(() -> new IndexFollower(storage).fetchPosition(stream));
    indexed.addAll(pass.inParallel(stream.logs(), this::fetchRanges));
    indexed.forEach(ranges -> ranges.values().forEach(this::name));
    tables.enabled(stream).forEach(this::expireAndName);
    nameUnapplied(last, indexPosition);

    List<Listed> unreferenced = new ArrayList<>(dataFiles);
    // An entry above the head may be about to win its compare-and-set.
    entries.stream()
        .filter(entry -> Layout.number(entry, 0) <= last.entry().position())
        .forEach(unreferenced::add);
    icebergFiles.values().forEach(files -> unreferenced.addAll(beyondCommitting(files)));
    unreferenced.removeIf(object -> named.contains(object.key()));
    new Sightings(pass, stream.incarnation() + "/files")
        .collect(unreferenced, due -> prove(due, Set.copyOf(dataFiles), last.entry()));
  }

  private NavigableMap<Long, CompactedRange> fetchRanges(LogRef log) {
    NavigableMap<Long, CompactedRange> ranges = new TreeMap<>();
    new IndexScan(storage, log, 0)
        .advance(
            record -> {
              CompactedExtras compacted = record.compacted();
              if (compacted != null) {
                // A half-applied merge has two with one start; the journal then names both.
                ranges.put(record.baseOffset(), compacted.range());
              }
            });
    return ranges;
  }

  private void expireAndName(TableFormat format) {
    long before = storage.now() - stream.option(StreamOptions.SNAPSHOT_RETENTION).toMillis();
    for (TableRole role : TableRole.values()) {
      named.addAll(
          storage.retrying(
              () -> {
                LakeTable table = format.openOrCreate(stream, role);
                tablePositions.merge(role, table.position(), Math::min);
                table.expire(before);
                return table.fetchNamedObjects();
              }));
    }
  }

  /** A follower reads back to the last entry that it has applied, so that one stays too. */
  private void nameUnapplied(Journal.Keyed last, long indexPosition) {
    Optional<Journal.Keyed> next = Optional.of(last);
    while (next.isPresent()) {
      JournalEntry entry = next.get().entry();
      named.add(next.get().key());
      if (entry.position() <= indexPosition
          && tablePositions.entrySet().stream()
              .allMatch(table -> table.getKey().lastChange(entry) <= table.getValue())) {
        return;
      }
      entry.change().added().forEach(this::name);
      entry.change().removed().forEach(this::name);
      next = journal.findPrevious(entry);
    }
  }

  private void name(CompactedRange range) {
    range.files().forEach(file -> named.add(file.key()));
  }

  /**
   * Leaves out what a paused commit may still put into an Iceberg table. That is what was written
   * after its newest snapshot: a commit that began before has lost to that snapshot.
   */
  private List<Listed> beyondCommitting(List<Listed> icebergFiles) {
    if (!hasIceberg()) {
      return icebergFiles;
    }
    long newestSnapshot =
        icebergFiles.stream()
            .filter(file -> named.contains(file.key()) && Layout.name(file).startsWith("snap-"))
            .mapToLong(Listed::modifiedMillis)
            .max()
            .orElse(Long.MIN_VALUE);
    return icebergFiles.stream().filter(file -> file.modifiedMillis() < newestSnapshot).toList();
  }

  private boolean hasIceberg() {
    return stream.option(StreamOptions.TABLE_FORMATS).contains(StreamOptions.TableKind.ICEBERG);
  }

  private List<Listed> prove(List<Listed> due, Set<Listed> dataFiles, JournalEntry last) {
    // An old descriptor may lack a partition or a table, whose files then seem unreferenced.
    StreamDescriptor current = streams.confirm(stream.ref());
    if (!current.logIds().equals(stream.logIds())
        || !tables.enabled(current).equals(tables.enabled(stream))) {
      return List.of();
    }
    // Its drop may have failed, or a job with an old descriptor may have made it again.
    tables.dropSwitchedOff(stream);
    List<Listed> garbage =
        new ArrayList<>(bar(outOfIndex(due.stream().filter(dataFiles::contains), last), last));
    due.stream().filter(object -> !dataFiles.contains(object)).forEach(garbage::add);
    return garbage;
  }

  /** A stale scan can hide a file. So a write must confirm that another holds its first offset. */
  private List<Listed> outOfIndex(Stream<Listed> files, JournalEntry last) {
    List<Listed> out = new ArrayList<>();
    Map<CompactedRange, List<Listed>> bySuccessor = new HashMap<>();
    for (Listed file : files.toList()) {
      int partition = (int) Layout.number(file, 0);
      long start = Layout.number(file, 1);
      if (partition >= stream.partitionCount()) {
        continue;
      }
      long logId = stream.log(partition).logId();
      Map.Entry<Long, CompactedRange> holder = indexed.get(partition).floorEntry(start);
      if (start < last.indexStart(logId) || start >= last.compactedOffset(logId)) {
        out.add(file);
      } else if (holder != null && start < holder.getValue().endOffset()) {
        bySuccessor.computeIfAbsent(holder.getValue(), range -> new ArrayList<>()).add(file);
      }
    }
    pass.inParallel(
            bySuccessor.entrySet(),
            replaced -> isIndexed(replaced.getKey()) ? replaced.getValue() : List.<Listed>of())
        .forEach(out::addAll);
    return out;
  }

  private boolean isIndexed(CompactedRange range) {
    return storage.retrying(
        () -> new LogIndex(storage, stream.log(range.partition())).confirm(range));
  }

  /** Gives the files that the journal has not taken since {@code last}, and now never will. */
  private List<Listed> bar(List<Listed> files, JournalEntry last) {
    // A name from a clock that runs ahead must not make the sweep bar work that is under way.
    long cutOff = pass.cutOffMillis();
    List<Listed> old = files.stream().filter(file -> begunMillis(file) <= cutOff).toList();
    if (old.isEmpty()) {
      return old;
    }
    long newest = old.stream().mapToLong(StreamFiles::begunMillis).max().orElseThrow();
    JournalEntry swept = storage.retrying(() -> journal.sweep(newest + 1));
    journal.fetchSince(last, swept).forEach(step -> step.change().added().forEach(this::name));
    // Or the entry before the sweep would wait for the stream's next commit.
    new IndexFollower(storage).follow(stream, journal, swept);
    return old.stream().filter(file -> !named.contains(file.key())).toList();
  }

  private static long begunMillis(Listed file) {
    return DataFileKeys.begunMillis(file.key());
  }
}
