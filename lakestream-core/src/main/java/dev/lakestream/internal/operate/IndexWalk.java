package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import java.util.Iterator;

/**
 * A log's whole index, up to where it ended when the walk began.
 *
 * @param firstOffset the trim mark
 * @param from where the index starts, which is below the trim mark while trimmed records are kept
 */
record IndexWalk(LogIndex index, long firstOffset, long from, long endOffset) {

  static IndexWalk begin(Storage storage, StreamDescriptor stream, LogRef log) {
    LogIndex index = new LogIndex(storage, log);
    long first = storage.retrying(() -> TrimMarks.fetch(storage, log));
    long end = index.fetchEndOffset(first);
    // Ursa's cleaner may leave holes below the trim mark.
    long from =
        stream.isAttached()
            ? first
            : storage.retrying(() -> index.find(0)).map(IndexRecord::baseOffset).orElse(end);
    return new IndexWalk(index, first, from, end);
  }

  /** Holds one page at a time. */
  Iterator<IndexRecord> records() {
    return index.records(from, endOffset).iterator();
  }
}
