package dev.lakestream.materialize.internal.run;

import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.store.Storage;
import java.util.List;

/** Follows what is committed to one stream, by any job. */
public final class JournalTail {
  private final Storage storage;
  private final Journal journal;
  private long position;

  /** Starts before the first commit. */
  public JournalTail(Storage storage, Journal journal) {
    this.storage = storage;
    this.journal = journal;
  }

  public static JournalTail fromNow(Storage storage, Journal journal) {
    JournalTail tail = new JournalTail(storage, journal);
    tail.position = storage.retrying(journal::fetchLast).position();
    return tail;
  }

  /** The changes since the last call, oldest first. If it fails, some may be passed over. */
  public List<Change> poll() {
    JournalEntry last = storage.retrying(journal::fetchLast);
    long from = position;
    // Entries that have been cleaned away would otherwise fail every later call.
    position = Math.max(from, last.position());
    return storage
        .retrying(() -> journal.fetchBackFrom(last, entry -> entry.position() > from))
        .stream()
        .map(Journal.Step::change)
        .toList();
  }
}
