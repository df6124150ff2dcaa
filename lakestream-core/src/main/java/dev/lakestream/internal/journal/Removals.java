package dev.lakestream.internal.journal;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Commits changes that remove ranges. The journal does not list the live ones, so the index vouches
 * for them up to some entry, and the entries after it are searched for a rival removal.
 */
public final class Removals {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final Journal journal;

  public Removals(Storage storage, StreamDescriptor stream) {
    this.storage = storage;
    this.stream = stream;
    this.journal = new Journal(storage, stream.ref());
  }

  /** Commits, as one entry, those that are still valid. The others are dropped. Safe to repeat. */
  public void commit(Change.Kind kind, List<Removal> removals) {
    if (removals.isEmpty()) {
      return;
    }
    JournalEntry vouched = journal.fetchLast();
    new IndexFollower(storage).follow(stream, journal, vouched);
    List<Removal> live = keepThoseInIndex(removals);
    journal.advance(
        last -> {
          if (last.position() < vouched.position()) {
            throw LakestreamException.Kind.UNAVAILABLE.error(
                "Cannot change the files of stream %s: the metadata store gave an old answer. Try again.",
                stream.id());
          }
          Set<CompactedRange> taken = new HashSet<>();
          for (Journal.Step step : journal.fetchSince(vouched, last)) {
            taken.addAll(step.change().removed());
          }
          List<CompactedRange> added = new ArrayList<>();
          List<CompactedRange> removed = new ArrayList<>();
          for (Removal removal : live) {
            if (fits(kind, removal, last)
                && removal.removed().stream().noneMatch(taken::contains)) {
              taken.addAll(removal.removed());
              removed.addAll(removal.removed());
              Stream.ofNullable(removal.added()).forEach(added::add);
            }
          }
          return removed.isEmpty() ? null : new Change(kind, added, removed);
        },
        0);
  }

  private List<Removal> keepThoseInIndex(List<Removal> removals) {
    Set<CompactedRange> confirmed =
        LiveFiles.confirm(
            storage,
            stream,
            removals.stream().flatMap(removal -> removal.removed().stream()).distinct().toList());
    return removals.stream().filter(removal -> confirmed.containsAll(removal.removed())).toList();
  }

  private static boolean fits(Change.Kind kind, Removal removal, JournalEntry last) {
    long log = removal.first().logId();
    long start = removal.first().startOffset();
    long end = removal.removed().get(removal.removed().size() - 1).endOffset();
    return switch (kind) {
      case MERGE -> start >= last.tableStart(log) && !last.bars(requireNonNull(removal.added()));
      case EXPIRE -> start == last.tableStart(log);
      case DELETE -> start == last.indexStart(log) && end <= last.tableStart(log);
      case COMPACT, SWEEP -> throw new IllegalArgumentException(kind + " removes nothing");
    };
  }
}
