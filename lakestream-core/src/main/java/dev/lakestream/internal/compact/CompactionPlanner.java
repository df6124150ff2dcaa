package dev.lakestream.internal.compact;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Chooses what to compact. It remembers, in memory only, what it has handed out, and starts a log
 * over from the journal once another job has cut that log differently. If a task or its result is
 * lost, run that task again or use a new planner. For one thread.
 */
public final class CompactionPlanner {
  // Parquet with zstd is about a third the size of the same records in lz4 batches.
  private static final int WAL_BYTES_PER_FILE_BYTE = 3;
  // An index record counts its offsets in 32 bits, and a footer lists every object.
  private static final long MAX_TASK_OFFSETS = 1L << 30;
  private static final int MAX_TASK_INDEX_RECORDS = 20_000;
  // Keeps one log's backlog from standing in front of every other log.
  private static final int MAX_UNCOMMITTED_TASKS_PER_LOG = 8;

  private final Storage storage;

  /** By log id, where its uncommitted tasks start and end. */
  private final Map<Long, NavigableSet<Long>> handedOut = new HashMap<>();

  public CompactionPlanner(Storage storage) {
    this.storage = storage;
  }

  /** New tasks for what would fill a file, or has waited long enough. */
  public List<CompactionTask> planDue(StreamDescriptor stream) {
    return planDue(stream, new Journal(storage, stream.ref()).fetchLast());
  }

  /** The same, for a caller that has just fetched the journal's last entry. */
  public List<CompactionTask> planDue(StreamDescriptor stream, JournalEntry journal) {
    // The other half of the freshness is for writing the files and for the checkpoint.
    long dueBefore = storage.now() - stream.option(StreamOptions.FRESHNESS).toMillis() / 2;
    return plan(stream, journal, dueBefore, MAX_UNCOMMITTED_TASKS_PER_LOG);
  }

  /** New tasks for everything that is in the WAL now. */
  public List<CompactionTask> planAll(StreamDescriptor stream) {
    JournalEntry journal = new Journal(storage, stream.ref()).fetchLast();
    return plan(stream, journal, Long.MAX_VALUE, Integer.MAX_VALUE);
  }

  private List<CompactionTask> plan(
      StreamDescriptor stream, JournalEntry journal, long dueBefore, int mostPerLog) {
    List<NavigableSet<Long>> bounds =
        stream.logs().stream()
            .map(log -> boundsFrom(log, journal.compactedOffset(log.logId())))
            .toList();
    List<CompactionTask> tasks =
        storage
            .inParallel(
                stream.logs(),
                log -> {
                  NavigableSet<Long> own = bounds.get(log.partition());
                  return cut(stream, log, own.last(), dueBefore, mostPerLog - (own.size() - 1));
                })
            .stream()
            .flatMap(List::stream)
            .toList();
    // Only now: if planning fails, no task was handed out.
    tasks.forEach(
        task ->
            requireNonNull(handedOut.get(stream.log(task.partition()).logId())).add(task.until()));
    return tasks;
  }

  private NavigableSet<Long> boundsFrom(LogRef log, long compacted) {
    NavigableSet<Long> bounds = handedOut.computeIfAbsent(log.logId(), id -> new TreeSet<>());
    if (!bounds.contains(compacted)) {
      bounds.clear();
      bounds.add(compacted);
    }
    bounds.headSet(compacted, false).clear();
    return bounds;
  }

  private List<CompactionTask> cut(
      StreamDescriptor stream, LogRef log, long start, long dueBefore, int most) {
    LogIndex index = new LogIndex(storage, log);
    long fullBytes = WAL_BYTES_PER_FILE_BYTE * stream.option(StreamOptions.TARGET_FILE_SIZE);
    Optional<IndexRecord> first = most > 0 ? index.find(start) : Optional.empty();
    if (first.isEmpty()) {
      return List.of();
    }
    IndexRecord last = index.findLast().orElse(first.get());
    long backlogBytes =
        last.key().cumulativeSize()
            - first.get().key().cumulativeSize()
            + first.get().value().payloadBytes();
    if (first.get().createdMillis() > dueBefore && backlogBytes < fullBytes) {
      return List.of();
    }
    List<CompactionTask> tasks = new ArrayList<>();
    long from = start;
    long bytes = 0;
    int count = 0;
    boolean due = false;
    for (Iterator<IndexRecord> records = index.recordsForUpkeep(start, last.endOffset()).iterator();
        tasks.size() < most && records.hasNext(); ) {
      IndexRecord record = records.next();
      if (record.compacted() != null) {
        // The journal has moved on since it was read; the next plan starts from there.
        break;
      }
      bytes += record.value().payloadBytes();
      count++;
      due |= record.createdMillis() <= dueBefore;
      boolean full =
          bytes >= fullBytes
              || count == MAX_TASK_INDEX_RECORDS
              || record.endOffset() - from >= MAX_TASK_OFFSETS;
      if (full || (due && record.endOffset() == last.endOffset())) {
        tasks.add(new CompactionTask(stream.ref(), log.partition(), from, record.endOffset()));
        from = record.endOffset();
        bytes = 0;
        count = 0;
        due = false;
      }
    }
    return tasks;
  }
}
