package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.plan.RowCounts;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.spark.internal.type.ColumnPruning;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * Some of the columns of a stream's table.
 *
 * @param latestPerKey whether the stream has a primary key
 */
public record RowProjection(List<Column> columns, boolean latestPerKey)
    implements Projection<RowBatch> {
  @Override
  public StructType schema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public RowProjection prunedTo(StructType required) {
    return new RowProjection(ColumnPruning.prune(columns, required), latestPerKey);
  }

  @Override
  public StreamScanner<RowBatch> open(Storage storage, TrimPolicy policy, ScanListener listener) {
    StreamScanner<RowBatch> scanner = StreamScanner.ofRows(storage, columns, policy, listener);
    return latestPerKey ? scanner.latestPerKey() : scanner;
  }

  @Override
  public StructVector toRows(LogSlice slice, RowBatch batch) {
    return batch.rows();
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  @Override
  public Optional<Column> filterColumn(List<String> path) {
    return ColumnPruning.find(columns, path);
  }

  @Override
  public Optional<Counter> counter() {
    return latestPerKey ? Optional.empty() : Optional.of(RowCounts::ofRows);
  }

  @Override
  public boolean needsWholePartitions() {
    return latestPerKey;
  }

  @Override
  public Projection<RowBatch> forStreaming() {
    return latestPerKey ? new ChangeProjection(columns) : this;
  }
}
