package dev.lakestream.internal.journal;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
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

  @Override
  public void follow(StreamDescriptor stream, Journal journal, JournalEntry last) {
    Key key = Key.of("/lakestream/index-positions/" + stream.incarnation());
    long position = progress.find(key).map(stored -> stored.value().position()).orElse(0L);
    if (position >= last.position()) {
      return;
    }
    for (Journal.Step step : journal.fetchBackFrom(last, unseen -> unseen.position() > position)) {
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
    progress.update(
        key,
        current ->
            new Progress(Math.max(last.position(), current.map(Progress::position).orElse(0L))));
  }

  private LogIndex index(StreamDescriptor stream, CompactedRange range) {
    return new LogIndex(storage, new LogRef(stream.id(), range.partition(), range.logId()));
  }
}
