package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.journal.Removals;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Applies a stream's retention options, by the times at which records were appended. It never
 * passes compaction or a copy, so they get every record. It deletes no object.
 */
final class Retention {
  // Bounds an entry's size. The rest goes at the next pass.
  private static final int MAX_RANGES_PER_LOG = 1000;

  private final Storage storage;
  private final StreamDescriptor stream;
  private final Journal journal;

  Retention(Storage storage, StreamDescriptor stream) {
    this.storage = storage;
    this.stream = stream;
    this.journal = new Journal(storage, stream.ref());
  }

  void apply() {
    JournalEntry before = journal.fetchLast();
    Map<Integer, Long> settled = new SettledOffsets(storage, stream).advance(before);
    List<Long> needed = neededByCopies();
    List<Long> starts =
        storage.inParallel(stream.logs(), log -> trim(log, before, needed.get(log.partition())));
    commit(Change.Kind.EXPIRE, log -> expired(log, before, starts.get(log.partition())));
    JournalEntry after = journal.fetchLast();
    commit(
        Change.Kind.DELETE,
        log ->
            deleted(
                log,
                after,
                Math.min(starts.get(log.partition()), settled.getOrDefault(log.partition(), 0L))));
  }

  private List<Long> neededByCopies() {
    boolean trims =
        stream.option(StreamOptions.RETENTION).isPresent()
            || stream.option(StreamOptions.RETENTION_BYTES).isPresent();
    return trims
        ? new CopyReports(storage, stream).fetchFloors()
        : Collections.nCopies(stream.partitionCount(), 0L);
  }

  private void commit(Change.Kind kind, Function<LogRef, Optional<Removal>> find) {
    new Removals(storage, stream)
        .commit(
            kind,
            storage.inParallel(stream.logs(), find).stream().flatMap(Optional::stream).toList());
  }

  /** Returns the offset below which no reader sees anything. */
  private long trim(LogRef log, JournalEntry last, long neededByCopies) {
    long limit = Math.min(neededByCopies, last.compactedOffset(log.logId()));
    long byAge =
        stream
            .option(StreamOptions.RETENTION)
            .map(age -> Offsets.asOf(storage, log, storage.now() - age.toMillis()))
            .orElse(0L);
    long bySize =
        stream
            .option(StreamOptions.RETENTION_BYTES)
            .map(bytes -> startThatKeeps(log, bytes))
            .orElse(0L);
    return TrimMarks.announce(
        storage,
        log,
        Math.min(limit, Math.max(byAge, bySize)),
        stream.option(StreamOptions.RETENTION_GRACE));
  }

  /** The last boundary of index records that has at least that many stored bytes after it. */
  private long startThatKeeps(LogRef log, long bytes) {
    long start = TrimMarks.fetch(storage, log);
    List<IndexRecord> records =
        new LogIndex(storage, log).recordsForUpkeep(start, LogIndex.UNBOUNDED).toList();
    long kept = 0;
    long keptFrom = Long.MAX_VALUE;
    for (int i = records.size() - 1; i >= 0 && kept < bytes; i--) {
      IndexRecord record = records.get(i);
      // A half-applied change leaves records that a later one covers.
      if (record.baseOffset() < keptFrom) {
        kept += record.storedBytes();
        keptFrom = record.baseOffset();
      }
    }
    return kept < bytes ? start : keptFrom;
  }

  private Optional<Removal> expired(LogRef log, JournalEntry last, long start) {
    Optional<Duration> age = stream.option(StreamOptions.TABLE_RETENTION);
    boolean hasTable = !stream.option(StreamOptions.TABLE_FORMATS).isEmpty();
    if (hasTable && age.isEmpty()) {
      return Optional.empty();
    }
    long from = last.tableStart(log.logId());
    long compacted = last.compactedOffset(log.logId());
    List<CompactedRange> ranges =
        hasTable
            ? oldest(
                log,
                from,
                compacted,
                record -> storage.now() - record.createdMillis() > age.get().toMillis())
            : oldest(log, from, Math.min(compacted, start), record -> true);
    return ranges.isEmpty() ? Optional.empty() : Optional.of(new Removal(ranges, null));
  }

  private Optional<Removal> deleted(LogRef log, JournalEntry last, long limit) {
    long until = Math.min(limit, last.tableStart(log.logId()));
    List<CompactedRange> ranges = oldest(log, last.indexStart(log.logId()), until, record -> true);
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    CompactedRange newest = ranges.get(ranges.size() - 1);
    if (newest.endOffset() < last.compactedOffset(log.logId())) {
      return Optional.of(new Removal(ranges, null));
    }
    return ranges.size() == 1 && newest.files().isEmpty()
        ? Optional.empty()
        : Optional.of(new Removal(ranges, newest.withoutFiles()));
  }

  /** The whole ranges of [from, until), from its start and for as long as they pass the test. */
  private List<CompactedRange> oldest(
      LogRef log, long from, long until, Predicate<IndexRecord> test) {
    List<CompactedRange> ranges = new ArrayList<>();
    Iterator<IndexRecord> records =
        new LogIndex(storage, log).recordsForUpkeep(from, until).iterator();
    for (long covered = from; ranges.size() < MAX_RANGES_PER_LOG && records.hasNext(); ) {
      IndexRecord record = records.next();
      CompactedExtras compacted = record.compacted();
      if (compacted == null
          || record.baseOffset() != covered
          || record.endOffset() > until
          || !test.test(record)) {
        break;
      }
      ranges.add(compacted.range());
      covered = record.endOffset();
    }
    return ranges;
  }
}
