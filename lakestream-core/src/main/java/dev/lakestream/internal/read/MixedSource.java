package dev.lakestream.internal.read;

import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.List;

/** Typed rows, with each dead letter as the record that it is. */
final class MixedSource implements BatchSource<MixedBatch> {
  private final RowSource rows;
  private final RecordSource records;

  MixedSource(Storage storage, List<Column> wanted) {
    this.rows = new RowSource(storage, wanted, ScanListener.NONE);
    this.records = new RecordSource(storage, true);
  }

  @Override
  public LongVector offsets(MixedBatch batch) {
    return batch.offsets();
  }

  @Override
  public MixedBatch fromRecords(LogSlice slice, int schemaVersion, RecordBatch batch) {
    RowDecoder decoder = rows.decoder(slice, schemaVersion);
    return MixedBatch.of(decoder.decode(slice.partition(), batch, (bad, row, reason) -> {}), batch);
  }

  /** A range with dead letters is replayed, which puts them in order and prunes none by column. */
  @Override
  public Batches<MixedBatch> openCompacted(LogSlice slice, CompactedRange range) {
    return range.deadLetters() == null
        ? rows.openCompacted(slice, range).map(MixedBatch::of)
        : records
            .openCompacted(slice, range)
            .map(batch -> fromRecords(slice, range.schemaVersion(), batch));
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
