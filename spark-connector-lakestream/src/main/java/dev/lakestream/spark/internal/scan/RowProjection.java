package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.RowBatch;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.StreamScanner;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** Some of the columns of a stream's table. */
record RowProjection(List<Column> columns) implements Projection<RowBatch> {
  @Override
  public StructType schema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public StreamScanner<RowBatch> open(Storage storage, TrimPolicy policy, ScanListener listener) {
    return StreamScanner.ofRows(storage, columns, policy, listener);
  }

  @Override
  public StructVector toRows(LogSlice slice, RowBatch batch) {
    return batch.rows();
  }
}
