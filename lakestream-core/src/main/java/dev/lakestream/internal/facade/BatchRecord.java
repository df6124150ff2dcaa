package dev.lakestream.internal.facade;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row of a batch, seen as a record. It keeps the whole batch in memory. */
public record BatchRecord(LogRef log, RecordBatch batch, int row) implements StreamRecord {
  @Override
  public StreamId stream() {
    return log.stream();
  }

  @Override
  public int partition() {
    return log.partition();
  }

  @Override
  public long offset() {
    return batch.offsets().get(row);
  }

  @Override
  public long timestampMillis() {
    return batch.timestampMillis(row);
  }

  @Override
  public byte @Nullable [] key() {
    return batch.keys().copyOrNull(row);
  }

  @Override
  public byte @Nullable [] value() {
    return batch.values().copyOrNull(row);
  }

  @Override
  public List<Header> headers() {
    return batch.copyHeaders(row);
  }

  @Override
  public String toString() {
    return "offset " + offset() + " of " + log;
  }
}
