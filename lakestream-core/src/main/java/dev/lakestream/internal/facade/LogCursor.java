package dev.lakestream.internal.facade;

import dev.lakestream.api.Cursor;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamReader;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** The public cursor. */
final class LogCursor implements Cursor {
  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogRef log;
  private final String name;
  private final Deque<StreamRecord> fetched = new ArrayDeque<>();
  private StreamReader reader;
  private long position;

  LogCursor(Storage storage, StreamDescriptor stream, LogRef log, String name, long position) {
    this.storage = storage;
    this.stream = stream;
    this.log = log;
    this.name = name;
    this.reader = new PollingReader(storage, stream, Map.of(log.partition(), position));
    this.position = position;
  }

  @Override
  public List<StreamRecord> read(int maxRecords) {
    if (maxRecords < 1) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot read %d records from %s. Ask for at least one.", maxRecords, log);
    }
    // Fetching first means that a failure leaves the position, and the records, where they were.
    boolean more = true;
    while (more && fetched.size() < maxRecords) {
      more = fetched.addAll(reader.poll(Duration.ZERO));
    }
    List<StreamRecord> records = new ArrayList<>();
    while (records.size() < maxRecords && !fetched.isEmpty()) {
      StreamRecord record = fetched.remove();
      records.add(record);
      position = record.offset() + 1;
    }
    return records;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public void seek(long offset) {
    StreamReader moved = new PollingReader(storage, stream, Map.of(log.partition(), offset));
    reader.close();
    reader = moved;
    fetched.clear();
    position = offset;
  }

  @Override
  public void acknowledge(long offset) {
    Offsets.checkExists(storage, log, offset + 1);
    new Cursors(storage, log).store(name, offset + 1);
  }

  @Override
  public void close() {
    reader.close();
  }
}
