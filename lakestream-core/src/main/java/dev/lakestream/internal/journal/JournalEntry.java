package dev.lakestream.internal.journal;

import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.SelfChecking;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One change to a stream's compacted files, and the state that it leaves. Offsets are by log id.
 *
 * @param position counts from 1; 0 is the empty journal
 * @param previous the key of the entry before it
 * @param compactedOffsets below which all is compacted
 * @param tableStarts below which nothing is in the tables
 * @param indexStarts below which nothing is in the index
 * @param sweptBeforeMillis no file that was begun earlier can be added
 * @param lastDataPosition the last entry so far that changed the stream's table
 * @param lastDeadLetterPosition the same for its dead-letter table
 * @param lastRemovalPosition the last entry so far that removed anything
 */
public record JournalEntry(
    long position,
    @Nullable String previous,
    Change change,
    Map<Long, Long> compactedOffsets,
    Map<Long, Long> tableStarts,
    Map<Long, Long> indexStarts,
    long sweptBeforeMillis,
    long lastDataPosition,
    long lastDeadLetterPosition,
    long lastRemovalPosition)
    implements SelfChecking {

  static final Change NO_FILES = new Change(Change.Kind.SWEEP, List.of(), List.of());
  public static final JournalEntry EMPTY =
      new JournalEntry(0, null, NO_FILES, Map.of(), Map.of(), Map.of(), 0, 0, 0, 0);

  /** A walk back along the chain must end, and pass over nothing. */
  @Override
  public void checkStored() {
    SelfChecking.require(
        previous == null ? position == 1 : previous.contains("/" + (position - 1) + "-"),
        "it does not name the entry before it");
  }

  public long compactedOffset(long logId) {
    return compactedOffsets.getOrDefault(logId, 0L);
  }

  public long tableStart(long logId) {
    return tableStarts.getOrDefault(logId, 0L);
  }

  public long indexStart(long logId) {
    return indexStarts.getOrDefault(logId, 0L);
  }

  /** Whether the cleaner may have deleted a file of the range. */
  boolean bars(CompactedRange range) {
    return range.files().stream()
        .anyMatch(file -> DataFileKeys.begunMillis(file.key()) < sweptBeforeMillis);
  }

  /** The entry that makes the change after this one, which is stored under {@code key}. */
  JournalEntry next(@Nullable String key, Change made, long sweptBefore) {
    long next = position + 1;
    Map<Long, Long> compacted = new TreeMap<>(compactedOffsets);
    Map<Long, Long> inTables = new TreeMap<>(tableStarts);
    Map<Long, Long> inIndex = new TreeMap<>(indexStarts);
    switch (made.kind()) {
      case COMPACT -> raiseToEnds(compacted, made.added());
      case EXPIRE -> raiseToEnds(inTables, made.removed());
      case DELETE -> {
        raiseToEnds(inIndex, made.removed());
        made.added().forEach(kept -> inIndex.put(kept.logId(), kept.startOffset()));
      }
      case MERGE, SWEEP -> {}
    }
    return new JournalEntry(
        next,
        key,
        made,
        compacted,
        inTables,
        inIndex,
        Math.max(sweptBeforeMillis, sweptBefore),
        made.isOfTables() && made.touches(range -> range.data() != null) ? next : lastDataPosition,
        made.isOfTables() && made.touches(range -> range.deadLetters() != null)
            ? next
            : lastDeadLetterPosition,
        made.removed().isEmpty() ? lastRemovalPosition : next);
  }

  private static void raiseToEnds(Map<Long, Long> offsets, List<CompactedRange> ranges) {
    ranges.forEach(range -> offsets.merge(range.logId(), range.endOffset(), Math::max));
  }
}
