package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.List;

/** Typed rows, with each dead letter as the record that it is. */
public final class MixedSource implements BatchSource<MixedBatch> {
  private final Storage storage;
  private final RowSource rows;
  private final RecordSource records;

  public MixedSource(Storage storage, List<Column> wanted, ScanListener listener) {
    this.storage = storage;
    this.rows = new RowSource(storage, wanted, listener);
    this.records = new RecordSource(storage, true);
  }

  @Override
  public LongVector offsets(MixedBatch batch) {
    return batch.offsets();
  }

  @Override
  public MixedBatch fromRecords(LogSlice slice, int schemaVersion, RecordBatch batch) {
    return MixedBatch.of(
        rows.view(slice).decode(slice, schemaVersion, batch, (bad, row, reason) -> {}), batch);
  }

  @Override
  public Batches<MixedBatch> openCompacted(LogSlice slice, CompactedRange range) {
    ParquetObject letters = range.deadLetters();
    return letters == null
        ? rows.openData(slice, range).map(MixedBatch::of)
        : new MixedBatches(
            rows.openData(slice, range),
            ReplayedRecords.ofDeadLetters(storage, slice.byPositionOnly(), letters));
  }

  @Override
  public MixedBatch select(MixedBatch batch, int[] kept) {
    return batch.select(kept);
  }

  @Override
  public BatchSource<RowBatch> keys() {
    return records.keys();
  }
}
