package dev.lakestream.internal.journal;

import dev.lakestream.internal.log.CompactedRange;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One change to a stream's compacted files, and the state that it leaves.
 *
 * @param position counts from 1; 0 is the empty journal
 * @param previous the key of the entry before it
 * @param compactedOffsets by log id, the offset below which all is compacted
 * @param lastDataPosition the last entry so far that added a data file
 * @param lastDeadLetterPosition the same for dead-letter files
 */
public record JournalEntry(
    long position,
    @Nullable String previous,
    List<CompactedRange> added,
    Map<Long, Long> compactedOffsets,
    long lastDataPosition,
    long lastDeadLetterPosition) {

  static final JournalEntry EMPTY = new JournalEntry(0, null, List.of(), Map.of(), 0, 0);

  public long compactedOffset(long logId) {
    return compactedOffsets.getOrDefault(logId, 0L);
  }

  /** The entry that adds these ranges after this one, which is stored under {@code key}. */
  JournalEntry next(@Nullable String key, List<CompactedRange> ranges) {
    Map<Long, Long> offsets = new TreeMap<>(compactedOffsets);
    ranges.forEach(range -> offsets.put(range.logId(), range.endOffset()));
    long next = position + 1;
    return new JournalEntry(
        next,
        key,
        ranges,
        offsets,
        ranges.stream().anyMatch(range -> range.data() != null) ? next : lastDataPosition,
        ranges.stream().anyMatch(range -> range.deadLetters() != null)
            ? next
            : lastDeadLetterPosition);
  }
}
