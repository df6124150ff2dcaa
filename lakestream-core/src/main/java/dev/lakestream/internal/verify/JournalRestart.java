package dev.lakestream.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Begins a journal again from the index. That loses nothing: whatever the index has not applied, it
 * still names the objects of, so they are compacted or merged again.
 */
final class JournalRestart {
  private JournalRestart() {}

  /**
   * The entry that says what the index holds.
   *
   * @param added ranges for all its {@link IndexShape#skipped()} sections, which the job would
   *     never come back to
   * @param old empty if it could not be read
   */
  static JournalEntry describe(
      Storage storage,
      StreamDescriptor stream,
      List<IndexShape> shapes,
      List<CompactedRange> added,
      JournalEntry old,
      long position) {
    Map<Long, Long> compacted = new TreeMap<>();
    Map<Long, Long> tableStarts = new TreeMap<>();
    Map<Long, Long> indexStarts = new TreeMap<>();
    for (LogRef log : stream.logs()) {
      IndexShape shape = shapes.get(log.partition());
      // Only trimmed records are ever deleted. A gap above the mark must stay in sight.
      long start =
          Math.min(
              shape.firstOffset(),
              Objects.requireNonNullElse(
                  MarkCheck.readTrimMark(storage, log).found(), Long.MAX_VALUE));
      long tableStart = start;
      long end = start;
      for (IndexRecord record : shape.compacted) {
        end = record.endOffset();
        if (end <= old.tableStart(log.logId())
            || requireNonNull(record.compacted()).range().isDeleted()) {
          tableStart = end;
        }
      }
      indexStarts.put(log.logId(), start);
      tableStarts.put(log.logId(), tableStart);
      compacted.put(log.logId(), end);
    }
    // A follower that reads back past it finds nothing there, and so starts from the index.
    String previous = new Journal(storage, stream.ref()).folder() + "/" + (position - 1) + "-lost";
    // No file that the old journal may have swept can be added.
    long sweptBefore =
        Math.max(old.sweptBeforeMillis(), storage.now() - Duration.ofMinutes(10).toMillis());
    return new JournalEntry(
        position,
        previous,
        added.isEmpty()
            ? JournalEntry.EMPTY.change()
            : new Change(Change.Kind.COMPACT, added, List.of()),
        compacted,
        tableStarts,
        indexStarts,
        sweptBefore,
        position,
        position,
        position);
  }

  /** A position above that of every entry that anyone may have seen. */
  static long nextPosition(
      Storage storage, StreamDescriptor stream, List<IndexShape> shapes, long reached) {
    LongStream stored =
        storage.objects().list(new Journal(storage, stream.ref()).folder()).stream()
            .map(object -> Key.of(object.key()).name().replaceFirst("-.*", ""))
            .filter(number -> number.matches("[0-9]{1,18}"))
            .mapToLong(Long::parseLong);
    // Lost entries cannot be counted, but only the newest can be missing from both.
    return 2
        + LongStream.concat(
                stored, IndexShape.ranges(shapes).mapToLong(CompactedExtras::journalPosition))
            .reduce(reached, Math::max);
  }
}
