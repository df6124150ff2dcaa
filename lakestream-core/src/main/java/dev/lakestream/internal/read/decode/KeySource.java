package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;

/** Each record's key and whether it is a tombstone, with dead letters among them. */
record KeySource(RecordSource records) implements BatchSource<RowBatch> {
  static final List<Column> COLUMNS = List.of(StreamColumns.KEY, StreamColumns.TOMBSTONE);

  @Override
  public RowBatch fromRecords(LogSlice slice, int schemaVersion, RecordBatch batch) {
    return new RowBatch(
        batch.offsets(),
        StructVector.wrap(
            List.of(batch.keys(), RowDecoder.tombstones(batch.values())), batch.size()),
        batch.logAppendTime());
  }

  @Override
  public Batches<RowBatch> openCompacted(LogSlice slice, CompactedRange range) {
    return records
        .openCompacted(slice, range)
        .map(batch -> fromRecords(slice, range.schemaVersion(), batch));
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  @Override
  public RowBatch select(RowBatch batch, int[] rows) {
    return batch.select(rows);
  }

  @Override
  public BatchSource<RowBatch> keys() {
    return this;
  }
}
