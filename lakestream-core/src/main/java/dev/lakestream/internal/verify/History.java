package dev.lakestream.internal.verify;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The newest entries of a stream's journal, as far back as they can be read and are wanted.
 *
 * @param steps oldest first
 * @param oldest the entry of the first step
 * @param applied the entry at the index's position, if the walk got there
 * @param cut why the walk ended before it was meant to
 */
record History(
    JournalEntry last,
    List<Journal.Step> steps,
    JournalEntry oldest,
    @Nullable JournalEntry applied,
    @Nullable Cut cut) {
  /** The entry before {@code oldest}, which cannot be read. */
  record Cut(String key, Reading<JournalEntry> reading) {}

  /** A discard changes a range in the index only, so an entry may remove it with fewer files. */
  private record Extent(long logId, long start, long end) {
    static Extent of(CompactedRange range) {
      return new Extent(range.logId(), range.startOffset(), range.endOffset());
    }
  }

  /** Fails as {@code NOT_FOUND} or {@code CORRUPT} if the newest entry cannot be read. */
  static JournalEntry fetchLast(Storage storage, StreamDescriptor stream) {
    return new Journal(storage, stream.ref())
        .findLastKey()
        .map(key -> Manifests.read(storage, key, JournalEntry.class))
        .orElse(JournalEntry.EMPTY);
  }

  /**
   * Walks back from an entry for as long as {@code goesOn} holds for the one that it has reached.
   */
  static History fetch(
      Storage storage, JournalEntry last, long indexPosition, Predicate<JournalEntry> goesOn) {
    Deque<Journal.Step> steps = new ArrayDeque<>();
    JournalEntry applied = indexPosition == 0 ? JournalEntry.EMPTY : null;
    JournalEntry entry = last;
    Cut cut = null;
    while (entry.position() > 0) {
      steps.addFirst(new Journal.Step(entry.position(), entry.change()));
      if (entry.position() == indexPosition) {
        applied = entry;
      }
      if (entry.position() == 1 || !goesOn.test(entry)) {
        break;
      }
      JournalEntry later = entry;
      Reading<JournalEntry> previous = Reading.of(storage, () -> before(storage, later));
      if (previous.failed()) {
        cut = new Cut(Objects.requireNonNullElse(entry.previous(), ""), previous);
        break;
      }
      entry = previous.value();
    }
    return new History(last, List.copyOf(steps), entry, applied, cut);
  }

  private static JournalEntry before(Storage storage, JournalEntry entry) {
    String key = entry.previous();
    JournalEntry previous =
        key == null ? JournalEntry.EMPTY : Manifests.read(storage, key, JournalEntry.class);
    if (previous.position() != entry.position() - 1) {
      throw CORRUPT.error(
          "Journal entry %d follows entry %d.", entry.position(), previous.position());
    }
    return previous;
  }

  /**
   * The ranges that the steps added and have not taken out of the index again, with their steps.
   */
  List<CompactedExtras> surviving() {
    Map<Extent, CompactedExtras> added = new LinkedHashMap<>();
    for (Journal.Step step : steps) {
      if (step.change().kind() != Change.Kind.EXPIRE) {
        step.change().removed().forEach(range -> added.remove(Extent.of(range)));
      }
      for (CompactedRange range : step.change().added()) {
        added.put(Extent.of(range), new CompactedExtras(step.position(), range));
      }
    }
    return added.values().stream()
        .filter(extras -> extras.range().endOffset() > last.indexStart(extras.range().logId()))
        .toList();
  }
}
