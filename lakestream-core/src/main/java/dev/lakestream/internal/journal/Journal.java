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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A chain of entries in the object store, and a metadata record that points at the newest. Moving
 * that record by compare-and-set is what commits a compaction.
 */
public final class Journal {
  private final Storage storage;
  private final StreamRef stream;
  private final Documents<Head> heads;

  private record Head(String entry) {}

  public Journal(Storage storage, StreamRef stream) {
    this.storage = storage;
    this.stream = stream;
    this.heads = new Documents<>(storage, Head.class);
  }

  public JournalEntry fetchLast() {
    return entry(heads.find(headKey()).map(head -> head.value().entry()).orElse(null));
  }

  /**
   * What one entry added. Unlike the entry, its size does not grow with the stream's partitions.
   */
  public record Change(long position, List<CompactedRange> added) {}

  /**
   * The changes up to {@code last}, oldest first, back to the first entry that {@code isNeeded}
   * refuses.
   */
  public List<Change> fetchBackFrom(JournalEntry last, Predicate<JournalEntry> isNeeded) {
    Deque<Change> changes = new ArrayDeque<>();
    for (JournalEntry entry = last;
        entry.position() > 0 && isNeeded.test(entry);
        entry = entry(entry.previous())) {
      changes.addFirst(new Change(entry.position(), entry.added()));
    }
    return List.copyOf(changes);
  }

  /**
   * Commits each range that starts where its log's compaction ends. One that starts before that is
   * dropped: it is committed already, or another job has compacted those offsets.
   *
   * @return the ranges that start later, to offer again with the ranges before them
   */
  public List<CompactedRange> commit(Collection<CompactedRange> ranges) {
    List<CompactedRange> sorted =
        ranges.stream().sorted(Comparator.comparingLong(CompactedRange::startOffset)).toList();
    while (true) {
      Optional<Documents.Stored<Head>> head = heads.find(headKey());
      String lastKey = head.map(stored -> stored.value().entry()).orElse(null);
      JournalEntry last = entry(lastKey);
      Map<Long, Long> offsets = new HashMap<>(last.compactedOffsets());
      List<CompactedRange> fitting = new ArrayList<>();
      List<CompactedRange> early = new ArrayList<>();
      for (CompactedRange range : sorted) {
        long compacted = offsets.getOrDefault(range.logId(), 0L);
        if (range.startOffset() == compacted) {
          fitting.add(range);
          offsets.put(range.logId(), range.endOffset());
        } else if (range.startOffset() > compacted) {
          early.add(range);
        }
      }
      long version = head.map(Documents.Stored::version).orElse(MetadataStore.ABSENT);
      if (fitting.isEmpty() || tryAppend(last.next(lastKey, fitting), version)) {
        return early;
      }
    }
  }

  private boolean tryAppend(JournalEntry entry, long headVersion) {
    String key =
        "manifests/journal/"
            + stream.incarnation()
            + "/"
            + entry.position()
            + "-"
            + storage.newId();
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
