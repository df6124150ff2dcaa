package dev.lakestream.internal.compact;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Chooses small files to merge toward the target size. A file is rewritten only together with at
 * least as many other bytes, so no byte is rewritten more than a few times. For one thread.
 */
public final class MergePlanner {
  private static final int FILES_WORTH_A_MERGE = 8;
  private static final int MAX_FILES = 256;
  // An index record counts its offsets in 32 bits, and a footer lists every append.
  private static final long MAX_OFFSETS = 1L << 30;
  private static final int MAX_APPENDS = 100_000;
  // Rewriting a file costs about this much, however small it is.
  private static final long LEAST_WEIGHT = 1 << 20;
  private static final int FRESHNESSES_UNTIL_IDLE = 10;
  // Whole files expire, so one must be a small part of what is retained.
  private static final int FILES_PER_RETENTION = 8;

  private final Storage storage;

  /** By log id, the offset below which there is nothing to merge. It only spares reading. */
  private final Map<Long, Long> doneBelow = new HashMap<>();

  public MergePlanner(Storage storage) {
    this.storage = storage;
  }

  /** The merges that are due. They are planned again until they are committed. */
  public List<MergeTask> plan(StreamDescriptor stream) {
    JournalEntry journal = new Journal(storage, stream.ref()).fetchLast();
    List<List<List<IndexRecord>>> groupsByPartition =
        storage.inParallel(
            stream.logs(),
            log ->
                group(
                    stream,
                    log,
                    Math.max(
                        journal.tableStart(log.logId()), doneBelow.getOrDefault(log.logId(), 0L)),
                    journal.compactedOffset(log.logId())));
    List<MergeTask> tasks = new ArrayList<>();
    for (LogRef log : stream.logs()) {
      List<List<IndexRecord>> groups = groupsByPartition.get(log.partition());
      boolean done = true;
      for (int i = 0; i < groups.size(); i++) {
        List<IndexRecord> group = groups.get(i);
        if (done) {
          doneBelow.put(log.logId(), group.get(0).baseOffset());
        }
        List<CompactedRange> due = due(stream, group, i < groups.size() - 1);
        if (!due.isEmpty()) {
          tasks.add(new MergeTask(stream.ref(), due));
          done = false;
        }
      }
    }
    return tasks;
  }

  /** Runs of neighbours that would each fit in one file. */
  private List<List<IndexRecord>> group(
      StreamDescriptor stream, LogRef log, long from, long until) {
    long mostBytes =
        Math.min(
            stream.option(StreamOptions.TARGET_FILE_SIZE),
            stream.option(StreamOptions.RETENTION_BYTES).orElse(Long.MAX_VALUE)
                / FILES_PER_RETENTION);
    long mostMillis =
        Stream.of(StreamOptions.RETENTION, StreamOptions.TABLE_RETENTION)
                .flatMap(option -> stream.option(option).stream())
                .mapToLong(Duration::toMillis)
                .min()
                .orElse(Long.MAX_VALUE)
            / FILES_PER_RETENTION;
    List<List<IndexRecord>> groups = new ArrayList<>();
    List<IndexRecord> group = List.of();
    long bytes = 0;
    long appends = 0;
    long firstMillis = 0;
    long covered = from;
    for (Iterator<IndexRecord> records =
            new LogIndex(storage, log).recordsForUpkeep(from, until).iterator();
        records.hasNext(); ) {
      IndexRecord record = records.next();
      CompactedExtras compacted = record.compacted();
      if (compacted == null || (record.baseOffset() != covered && !groups.isEmpty())) {
        // The index is behind the journal.
        break;
      }
      CompactedRange range = compacted.range();
      bytes += range.storedBytes();
      appends += range.appendCount();
      if (group.isEmpty()
          || group.size() == MAX_FILES
          || bytes > mostBytes
          || appends > MAX_APPENDS
          || record.endOffset() - group.get(0).baseOffset() > MAX_OFFSETS
          || record.createdMillis() - firstMillis > mostMillis) {
        group = new ArrayList<>();
        groups.add(group);
        bytes = range.storedBytes();
        appends = range.appendCount();
        firstMillis = Math.min(range.firstAppendMillis(), record.createdMillis());
      }
      group.add(record);
      covered = record.endOffset();
    }
    return groups;
  }

  /** A group that is complete can take no more files, so it is merged whole, once. */
  private List<CompactedRange> due(
      StreamDescriptor stream, List<IndexRecord> group, boolean complete) {
    List<CompactedRange> ranges =
        group.stream().map(record -> requireNonNull(record.compacted()).range()).toList();
    long rest = ranges.stream().mapToLong(MergePlanner::weight).sum();
    int first = 0;
    while (first < ranges.size()
        && 2 * weight(ranges.get(first)) > rest
        && !(complete && isSmall(stream, ranges.get(first)))) {
      rest -= weight(ranges.get(first++));
    }
    long quietMillis = storage.now() - group.get(group.size() - 1).createdMillis();
    boolean idle =
        quietMillis / FRESHNESSES_UNTIL_IDLE > stream.option(StreamOptions.FRESHNESS).toMillis();
    int needed = complete || idle ? 2 : FILES_WORTH_A_MERGE;
    return ranges.size() - first >= needed
        ? List.copyOf(ranges.subList(first, ranges.size()))
        : List.of();
  }

  private static boolean isSmall(StreamDescriptor stream, CompactedRange range) {
    return range.storedBytes() < stream.option(StreamOptions.TARGET_FILE_SIZE) / 4 * 3;
  }

  private static long weight(CompactedRange range) {
    return Math.max(LEAST_WEIGHT, range.storedBytes());
  }
}
