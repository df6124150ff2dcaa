package dev.lakestream.internal.journal;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;

/** Points a stream's index at its compacted files. */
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
    for (Journal.Change entry :
        journal.fetchBackFrom(last, unseen -> unseen.position() > position)) {
      for (CompactedRange range : entry.added()) {
        LogRef log = new LogRef(stream.id(), range.partition(), range.logId());
        new LogIndex(storage, log).swap(new CompactedExtras(entry.position(), range));
      }
    }
    progress.update(
        key,
        current ->
            new Progress(Math.max(last.position(), current.map(Progress::position).orElse(0L))));
  }
}
