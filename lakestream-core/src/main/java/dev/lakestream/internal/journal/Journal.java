package dev.lakestream.internal.journal;

import dev.lakestream.api.LakestreamException;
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

  /** Entries never change, so polling an idle journal reads no object. */
  private volatile @Nullable Keyed lastFetched;

  private record Head(String entry) {}

  /** An entry without its state, whose size grows with the stream's partitions. */
  public record Step(long position, Change change) {}

  /** An entry and the key of its object. The empty journal's key is empty. */
  public record Keyed(String key, JournalEntry entry) {}

  public Journal(Storage storage, StreamRef stream) {
    this.storage = storage;
    this.stream = stream;
    this.heads = new Documents<>(storage, Head.class);
  }

  /** Where the entries are. Each one's name is its position, a dash and a random id. */
  public String folder() {
    return "manifests/journal/" + stream.incarnation();
  }

  /** The key of the newest entry, which is not read. */
  public Optional<String> findLastKey() {
    return heads.find(headKey()).map(head -> head.value().entry());
  }

  public JournalEntry fetchLast() {
    return fetchHead().entry();
  }

  public Keyed fetchHead() {
    return recall(findLastKey().orElse(null));
  }

  private Keyed recall(@Nullable String key) {
    Keyed head = lastFetched;
    if (head == null || !head.key().equals(key)) {
      head = new Keyed(key == null ? "" : key, newest(key));
      lastFetched = head;
    }
    return head;
  }

  /** Empty before the first entry, and before the oldest that has not been cleaned away. */
  public Optional<Keyed> findPrevious(JournalEntry entry) {
    return Optional.ofNullable(entry.previous())
        .flatMap(key -> find(key).map(previous -> new Keyed(key, previous)));
  }

  /**
   * The steps up to {@code last}, oldest first, back to the first entry that {@code isNeeded}
   * refuses.
   *
   * @throws LakestreamException of kind {@code NOT_FOUND} if such old entries have been cleaned
   *     away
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

  /** The steps after one entry, up to a later one. UNAVAILABLE if it is too long ago to tell. */
  public List<Step> fetchSince(JournalEntry earlier, JournalEntry last) {
    try {
      return fetchBackFrom(last, entry -> entry.position() > earlier.position());
    } catch (LakestreamException e) {
      throw e.kind() == LakestreamException.Kind.NOT_FOUND
          ? LakestreamException.Kind.UNAVAILABLE.error(
              e, "Another job has changed stream %s meanwhile. Try again.", stream.id())
          : e;
    }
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

  /** Returns an entry after which no file that was begun before that time can be added. */
  public JournalEntry sweep(long beforeMillis) {
    return advance(
        last -> last.sweptBeforeMillis() >= beforeMillis ? null : JournalEntry.NO_FILES,
        beforeMillis);
  }

  /**
   * Appends what {@code propose} makes of the newest entry, if anything. It is asked again after
   * each conflict, and may then be given its own change.
   *
   * @return the entry that it appended, or else the one of which nothing was made
   */
  JournalEntry advance(Function<JournalEntry, @Nullable Change> propose, long sweptBefore) {
    while (true) {
      Optional<Documents.Stored<Head>> head = heads.find(headKey());
      String lastKey = head.map(stored -> stored.value().entry()).orElse(null);
      JournalEntry last = recall(lastKey).entry();
      Change change = propose.apply(last);
      long version = head.map(Documents.Stored::version).orElse(MetadataStore.ABSENT);
      JournalEntry next = change == null ? last : last.next(lastKey, change, sweptBefore);
      if (change == null || tryAppend(next, version)) {
        return next;
      }
    }
  }

  /**
   * Makes the entry the newest, if the head still has that version. Others use it only to repair.
   */
  public boolean tryAppend(JournalEntry entry, long headVersion) {
    String key = folder() + "/" + entry.position() + "-" + storage.newId();
    Manifests.write(storage, key, entry);
    return heads.swap(headKey(), new Head(key), headVersion).isPresent();
  }

  /** The newest entry is never deleted, so a head that names a missing one was a stale read. */
  private JournalEntry newest(@Nullable String key) {
    return key == null
        ? JournalEntry.EMPTY
        : find(key)
            .orElseThrow(
                () ->
                    LakestreamException.Kind.UNAVAILABLE.error(
                        "Cannot read the journal of stream %s: its newest entry %s does not exist. Try again; if this lasts, restore that object from a backup.",
                        stream.id(), storage.objects().uri(key)));
  }

  private Optional<JournalEntry> find(String key) {
    return Manifests.find(storage, key, JournalEntry.class);
  }

  private JournalEntry entry(@Nullable String key) {
    return key == null ? JournalEntry.EMPTY : Manifests.read(storage, key, JournalEntry.class);
  }

  public Key headKey() {
    return Key.of("/lakestream/journals/" + stream.incarnation());
  }
}
