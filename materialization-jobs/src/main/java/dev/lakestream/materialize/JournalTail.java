package dev.lakestream.materialize;

import dev.lakestream.internal.journal.Change;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Storage;
import java.util.List;

/** Follows what is committed to one stream, by any job. */
final class JournalTail {
  private final Storage storage;
  private final Journal journal;
  private long position;

  /** Starts before the first commit. */
  JournalTail(Storage storage, StreamRef stream) {
    this.storage = storage;
    this.journal = new Journal(storage, stream);
  }

  static JournalTail fromNow(Storage storage, StreamRef stream) {
    JournalTail tail = new JournalTail(storage, stream);
    tail.position = storage.retrying(tail.journal::fetchLast).position();
    return tail;
  }

  /** The ranges of each compaction since the last call, oldest first. */
  List<List<CompactedRange>> poll() {
    List<Journal.Step> entries =
        storage.retrying(
            () -> journal.fetchBackFrom(journal.fetchLast(), entry -> entry.position() > position));
    position += entries.size();
    return entries.stream().map(Journal.Step::change).filter(change -> change.kind() == Change.Kind.COMPACT).map(Change::added).toList();
  }
}
