package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.DataFileKeys;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.journal.JournalFollower;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.journal.Removals;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes compacted ranges: first to the journal, then to everything that follows it. */
public final class Materializer {
  private static final Logger LOG = LoggerFactory.getLogger(Materializer.class);

  private final Storage storage;
  private final List<JournalFollower> followers;

  public Materializer(Storage storage, List<JournalFollower> followers) {
    this.storage = storage;
    this.followers = List.copyOf(followers);
  }

  /**
   * As {@link Journal#commit}, and then {@link #catchUp}. A range that has lost a file is dropped
   * too. Safe to repeat.
   */
  public List<CompactedRange> commit(StreamDescriptor stream, Collection<CompactedRange> ranges) {
    Journal journal = new Journal(storage, stream.ref());
    JournalEntry last = storage.retrying(journal::fetchLast);
    barMissing(
        journal,
        ranges.stream()
            .filter(range -> range.startOffset() >= last.compactedOffset(range.logId())));
    List<CompactedRange> early = storage.retrying(() -> journal.commit(ranges));
    catchUp(stream);
    return early;
  }

  /**
   * Brings the index and the tables up to the journal, as a job that stopped midway may not have.
   */
  public void catchUp(StreamDescriptor stream) {
    Journal journal = new Journal(storage, stream.ref());
    JournalEntry last = storage.retrying(journal::fetchLast);
    RuntimeException failure = null;
    // One table that cannot be reached holds up no other.
    for (JournalFollower follower : followers) {
      try {
        follower.follow(stream, journal, last);
      } catch (RuntimeException e) {
        if (failure == null) {
          failure = e;
        } else {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Commits the merges whose files are all still live, and catches up. Safe to repeat. */
  public void commitMerges(StreamDescriptor stream, List<Removal> merges) {
    barMissing(
        new Journal(storage, stream.ref()),
        merges.stream().flatMap(merge -> Stream.ofNullable(merge.added())));
    storage.retrying(
        () -> {
          new Removals(storage, stream).commit(Change.Kind.MERGE, merges);
          return merges;
        });
    catchUp(stream);
  }

  /** A sweep keeps every job from adding such a file, and tells its planner to start again. */
  private void barMissing(Journal journal, Stream<CompactedRange> ranges) {
    List<Optional<String>> missing =
        storage.inParallel(
            ranges.flatMap(range -> range.files().stream()).map(ParquetObject::key).toList(),
            key ->
                Optional.of(key)
                    .filter(k -> storage.retrying(() -> storage.objects().findSize(k)).isEmpty()));
    missing.stream()
        .flatMap(Optional::stream)
        .max(Comparator.comparingLong(DataFileKeys::begunMillis))
        .ifPresent(
            key -> {
              LOG.warn(
                  "File {} was deleted before its commit. It will be written again.",
                  storage.objects().uri(key));
              storage.retrying(() -> journal.sweep(DataFileKeys.begunMillis(key) + 1));
            });
  }

  /** Merges and commits, on the calling thread, until no merge is due. */
  public void mergeAll(StreamDescriptor stream) {
    MergePlanner planner = new MergePlanner(storage);
    for (List<MergeTask> tasks = planner.plan(stream);
        !tasks.isEmpty();
        tasks = planner.plan(stream)) {
      commitMerges(
          stream,
          tasks.stream()
              .flatMap(task -> Merger.run(storage, stream, task, () -> false).stream())
              .toList());
    }
  }

  /**
   * Trims the stream, and takes what has expired out of its tables and its index. Some of that
   * waits for a later call, so call it regularly, with or without retention options.
   */
  public void applyRetention(StreamDescriptor stream) {
    new Retention(storage, stream).apply();
    catchUp(stream);
  }

  /** Compacts and commits, on the calling thread, all that the stream holds now. */
  public void compactAll(StreamDescriptor stream) {
    List<Long> ends = Offsets.latest(storage, stream);
    while (!isCompactedTo(stream, ends)) {
      commit(
          stream,
          new CompactionPlanner(storage)
              .planAll(stream).stream()
                  .flatMap(task -> Compactor.run(storage, stream, task, () -> false).stream())
                  .toList());
    }
    catchUp(stream);
  }

  /** Whether the journal has reached these offsets, given in partition order. */
  public boolean isCompactedTo(StreamDescriptor stream, List<Long> offsets) {
    JournalEntry last = new Journal(storage, stream.ref()).fetchLast();
    return IntStream.range(0, offsets.size())
        .allMatch(p -> last.compactedOffset(stream.log(p).logId()) >= offsets.get(p));
  }
}
