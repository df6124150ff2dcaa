package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.ValueSchemas;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of columns that the reader declared, decoded from the records of any stream. */
public final class DeclaredRowSource implements BatchSource<RowBatch> {
  private final Storage storage;
  private final StreamSchema declared;
  private final RecordSource records;
  private final RowDecoder decoder;
  private final ScanListener listener;

  public DeclaredRowSource(
      Storage storage, StreamSchema declared, List<Column> wanted, ScanListener listener) {
    this.storage = storage;
    this.declared = declared;
    this.records = new RecordSource(storage, true);
    this.decoder =
        new RowDecoder(
            new ValueSchemas.Fixed(declared.columns(), Format.JSON.codec(declared.columns())),
            StreamOptions.Replay.EXACT,
            wanted);
    this.listener = listener;
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  @Override
  public @Nullable RowBatch fromRecords(LogSlice slice, int schemaVersion, RecordBatch batch) {
    RowBatch rows =
        decoder.decode(
            slice.partition(),
            schemaVersion,
            batch,
            (bad, row, reason) ->
                listener.onDeadLetter(slice.log(), bad.offsets().get(row), reason));
    return rows.size() == 0 ? null : rows;
  }

  @Override
  public Batches<RowBatch> openCompacted(LogSlice slice, CompactedRange range) {
    return records
        .openCompacted(slice, range)
        .map(batch -> fromRecords(slice, range.schemaVersion(), batch));
  }

  @Override
  public RowBatch select(RowBatch batch, int[] rows) {
    return batch.select(rows);
  }

  @Override
  public BatchSource<RowBatch> keys() {
    return new DeclaredRowSource(storage, declared, KeySource.COLUMNS, ScanListener.NONE);
  }
}
