package dev.lakestream.internal.facade;

import dev.lakestream.api.Cursor;
import dev.lakestream.api.Log;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The public log. */
final class PartitionLog implements Log {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogRef log;
  private final Cursors cursors;

  PartitionLog(Storage storage, StreamDescriptor stream, int partition) {
    this.storage = storage;
    this.stream = stream;
    this.log = stream.log(partition);
    this.cursors = new Cursors(storage, log);
  }

  @Override
  public long firstOffset() {
    return TrimMarks.fetch(storage, log);
  }

  @Override
  public long endOffset() {
    return new LogIndex(storage, log).fetchEndOffset();
  }

  @Override
  public OptionalLong findOffset(long timestampMillis) {
    return Offsets.findByTimestamp(storage, stream, log.partition(), timestampMillis);
  }

  @Override
  public List<StreamRecord> read(long offset, int maxRecords) {
    try (Cursor cursor = new LogCursor(storage, stream, log, "", offset)) {
      return cursor.read(maxRecords);
    }
  }

  @Override
  public void trim(long firstOffsetKept) {
    TrimMarks.raise(storage, log, firstOffsetKept);
  }

  @Override
  public Cursor openCursor(String name) {
    return new LogCursor(
        storage, stream, log, name, cursors.find(name).orElseGet(this::firstOffset));
  }

  @Override
  public Map<String, Long> listCursors() {
    return cursors.fetchAll();
  }

  @Override
  public void deleteCursor(String name) {
    cursors.delete(name);
  }
}
