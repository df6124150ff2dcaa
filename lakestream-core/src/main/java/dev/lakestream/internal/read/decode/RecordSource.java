package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.HashMap;
import java.util.Map;

/** Records as they were written: straight from the WAL, or rebuilt from Parquet. */
public final class RecordSource implements BatchSource<RecordBatch> {
  private final Storage storage;
  private final boolean rebuildsValues;
  private final Map<StreamRef, SchemaVersions> versions = new HashMap<>();

  public RecordSource(Storage storage, boolean rebuildsValues) {
    this.rebuildsValues = rebuildsValues;
    this.storage = storage;
  }

  @Override
  public LongVector offsets(RecordBatch batch) {
    return batch.offsets();
  }

  @Override
  public RecordBatch fromRecords(LogSlice slice, int schemaVersion, RecordBatch records) {
    return records;
  }

  @Override
  public Batches<RecordBatch> openCompacted(LogSlice filtered, CompactedRange range) {
    LogSlice slice = filtered.byPositionOnly();
    ParquetObject data = range.data();
    ParquetObject deadLetters = range.deadLetters();
    Batches<RecordBatch> good =
        data == null ? () -> null : openData(slice, data, range.schemaVersion());
    return deadLetters == null
        ? good
        : new MergedRecords(good, ReplayedRecords.ofDeadLetters(storage, slice, deadLetters));
  }

  private Batches<RecordBatch> openData(LogSlice slice, ParquetObject data, int schemaVersion) {
    return rebuildsValues
        ? ReplayedRecords.ofData(
            storage,
            slice,
            data,
            versions.computeIfAbsent(
                slice.stream().ref(), ref -> new SchemaVersions(storage, slice.stream())),
            schemaVersion)
        : ReplayedRecords.ofEnvelopes(storage, slice, data);
  }

  @Override
  public RecordBatch select(RecordBatch batch, int[] rows) {
    return batch.select(rows);
  }

  @Override
  public BatchSource<RowBatch> keys() {
    return new KeySource(new RecordSource(storage, true));
  }
}
