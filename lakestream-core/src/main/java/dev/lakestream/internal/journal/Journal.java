package dev.lakestream.internal.journal;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A chain of entries in the object store, and a metadata record that points at the newest. Moving
 * that record by compare-and-set is what commits any change to a stream's compacted files.
 */
public final class Journal {
  private final Storage storage;
  private final StreamRef stream;
  private final Documents<Head> heads;

  private record Head(String entry) {}

  /** An entry without its state, whose size grows with the stream's partitions. */
  public record Step(long position, Change change) {}

  public Journal(Storage storage, StreamRef stream) {
    this.storage = storage;
    this.stream = stream;
    this.heads = new Documents<>(storage, Head.class);
  }

  /** Where the entries are. Each one's name is its position, a dash and a random id. */
  public String folder() {
    return "manifests/journal/" + stream.incarnation();
  }

  public JournalEntry fetchLast() {
    return entry(heads.find(headKey()).map(head -> head.value().entry()).orElse(null));
  }

  /**
   * The steps up to {@code last}, oldest first, back to the first entry that {@code isNeeded}
   * refuses.
   *
   * @throws dev.lakestream.api.LakestreamException of kind {@code NOT_FOUND} if such old entries
   *     have been cleaned away
   */
  public List<Step> fetchBackFrom(JournalEntry last, Predicate<JournalEntry> isNeeded) {
    Deque<Step> steps = new ArrayDeque<>();
    for (JournalEntry entry = last;
        entry.position() > 0 && isNeeded.test(entry);
        entry = entry(entry.previous())) {
      steps.addFirst(new Step(entry.position(), entry.change()));
    }
    return List.copyOf(steps);
  }

  /**
   * Commits each range that starts where its log's compaction ends. One that starts before that is
   * dropped: it is committed already, or another job has compacted those offsets. So is one that a
   * sweep has barred, whose offsets must be compacted again.
   *
   * @return the ranges that start later, to offer again with the ranges before them
   */
  public List<CompactedRange> commit(Collection<CompactedRange> ranges) {
    List<CompactedRange> sorted =
        ranges.stream().sorted(Comparator.comparingLong(CompactedRange::startOffset)).toList();
    List<CompactedRange> early = new ArrayList<>();
    advance(
        last -> {
          Map<Long, Long> offsets = new HashMap<>(last.compactedOffsets());
          List<CompactedRange> fitting = new ArrayList<>();
          early.clear();
          for (CompactedRange range : sorted) {
            long compacted = offsets.getOrDefault(range.logId(), 0L);
            if (range.startOffset() < compacted || last.bars(range)) {
              continue;
            }
            if (range.startOffset() == compacted) {
              fitting.add(range);
              offsets.put(range.logId(), range.endOffset());
            } else {
              early.add(range);
            }
          }
          return fitting.isEmpty() ? null : new Change(Change.Kind.COMPACT, fitting, List.of());
        },
        0);
    return early;
  }

  /** Once this returns, no file that was begun before that time can be added. */
  public void sweep(long beforeMillis) {
    advance(
        last -> last.sweptBeforeMillis() >= beforeMillis ? null : JournalEntry.NO_FILES,
        beforeMillis);
  }

  /**
   * Appends what {@code propose} makes of the newest entry, if anything. It is asked again after
   * each conflict, and may then be given its own change.
   */
  void advance(Function<JournalEntry, @Nullable Change> propose, long sweptBefore) {
    while (true) {
      Optional<Documents.Stored<Head>> head = heads.find(headKey());
      String lastKey = head.map(stored -> stored.value().entry()).orElse(null);
      JournalEntry last = entry(lastKey);
      Change change = propose.apply(last);
      long version = head.map(Documents.Stored::version).orElse(MetadataStore.ABSENT);
      if (change == null || tryAppend(last.next(lastKey, change, sweptBefore), version)) {
        return;
      }
    }
  }

  private boolean tryAppend(JournalEntry entry, long headVersion) {
    String key = folder() + "/" + entry.position() + "-" + storage.newId();
    Manifests.write(storage, key, entry);
    return heads.swap(headKey(), new Head(key), headVersion).isPresent();
  }

  private JournalEntry entry(@Nullable String key) {
    return key == null ? JournalEntry.EMPTY : Manifests.read(storage, key, JournalEntry.class);
  }

  private Key headKey() {
    return Key.of("/lakestream/journals/" + stream.incarnation());
  }
}
