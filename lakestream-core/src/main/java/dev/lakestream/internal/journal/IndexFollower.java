package dev.lakestream.internal.journal;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.stream.Collectors;

/** Points a stream's index at its compacted files, and takes out those that are deleted. */
public final class IndexFollower implements JournalFollower {
  private final Storage storage;
  private final Documents<Progress> progress;

  private record Progress(long position) {}

  public IndexFollower(Storage storage) {
    this.storage = storage;
    this.progress = new Documents<>(storage, Progress.class);
  }

  /** The last entry that the index is known to have applied. */
  public long fetchPosition(StreamDescriptor stream) {
    return progress.find(key(stream)).map(stored -> stored.value().position()).orElse(0L);
  }

  @Override
  public void follow(StreamDescriptor stream, Journal journal, JournalEntry last) {
    long position = fetchPosition(stream);
    if (position >= last.position()) {
      return;
    }
    for (Journal.Step step : fetchUnapplied(stream, journal, last, position)) {
      storage.inParallel(
          step.change().added(),
          range -> {
            // What was deleted since has no record left to replace.
            if (range.endOffset() > last.indexStart(range.logId())) {
              index(stream, range).swap(new CompactedExtras(step.position(), range));
            }
            return range;
          });
      if (step.change().kind() == Change.Kind.DELETE) {
        step.change().removed().stream()
            .collect(
                Collectors.toMap(CompactedRange::logId, range -> range, (first, other) -> first))
            .forEach((logId, range) -> index(stream, range).deleteBelow(last.indexStart(logId)));
      }
    }
    raise(stream, last.position());
  }

  private List<Journal.Step> fetchUnapplied(
      StreamDescriptor stream, Journal journal, JournalEntry last, long position) {
    try {
      return journal.fetchBackFrom(last, unseen -> unseen.position() > position);
    } catch (LakestreamException e) {
      // Only applied entries are cleaned away, so the position may have been a stale read.
      long proven = e.kind() == LakestreamException.Kind.NOT_FOUND ? raise(stream, 0) : position;
      if (proven <= position) {
        throw e;
      }
      return fetchUnapplied(stream, journal, last, proven);
    }
  }

  /** Notes that the index has applied at least so much. The position returned is never stale. */
  public long raise(StreamDescriptor stream, long position) {
    return progress
        .update(
            key(stream),
            current -> new Progress(Math.max(position, current.map(Progress::position).orElse(0L))))
        .value()
        .position();
  }

  public static Key key(StreamDescriptor stream) {
    return Key.of("/lakestream/index-positions/" + stream.incarnation());
  }

  private LogIndex index(StreamDescriptor stream, CompactedRange range) {
    return new LogIndex(storage, range.log(stream.id()));
  }
}
