package dev.lakestream.spark.internal.source;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.RowCounts;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.spark.internal.scan.Projection;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Some of the columns of raw records. */
record RecordProjection(List<RecordColumn> columns) implements Projection<RecordBatch> {
  @Override
  public StructType schema() {
    return DataTypes.createStructType(columns.stream().map(RecordColumn::field).toList());
  }

  @Override
  public RecordProjection prunedTo(StructType required) {
    return new RecordProjection(
        Arrays.stream(required.fieldNames()).map(RecordColumn::named).toList());
  }

  @Override
  public StreamScanner<RecordBatch> open(
      Storage storage, TrimPolicy policy, ScanListener listener) {
    return columns.contains(RecordColumn.VALUE)
        ? StreamScanner.ofRecords(storage, policy, listener)
        : StreamScanner.ofEnvelopes(storage, policy, listener);
  }

  @Override
  public StructVector toRows(LogSlice slice, RecordBatch records) {
    return StructVector.wrap(
        columns.stream().map(column -> column.vector(slice, records)).toList(), records.size());
  }

  @Override
  public LongVector offsets(RecordBatch records) {
    return records.offsets();
  }

  @Override
  public Optional<Column> filterColumn(List<String> path) {
    return switch (RecordColumn.named(path.get(0))) {
      case PARTITION -> Optional.of(StreamColumns.PARTITION);
      case OFFSET -> Optional.of(StreamColumns.OFFSET);
      case TIMESTAMP -> Optional.of(StreamColumns.TIMESTAMP);
      default -> Optional.empty();
    };
  }

  @Override
  public boolean isStreamName(List<String> path) {
    return RecordColumn.named(path.get(0)) == RecordColumn.TOPIC;
  }

  @Override
  public Optional<Counter> counter() {
    return Optional.of(RowCounts::ofRecords);
  }
}
