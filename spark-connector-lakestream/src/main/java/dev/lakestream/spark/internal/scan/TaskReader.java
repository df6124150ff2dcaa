package dev.lakestream.spark.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.spark.internal.type.VectorView;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads one task's pieces. Spark closes it when the task ends, however that comes about. */
final class TaskReader<B> implements PartitionReader<ColumnarBatch> {
  private final Warehouse warehouse;
  private final Projection<B> projection;
  private final StructType schema;
  private final ScanMetrics metrics = new ScanMetrics();
  private final StreamScanner<B> scanner;
  private long rowsWanted;
  private @Nullable ColumnarBatch current;

  /** Takes over the warehouse. */
  TaskReader(
      Warehouse warehouse,
      Projection<B> projection,
      TrimPolicy trimPolicy,
      ScanTask task,
      long limit) {
    this.warehouse = warehouse;
    this.projection = projection;
    this.schema = projection.schema();
    this.rowsWanted = limit;
    this.scanner = projection.open(warehouse.storage(), trimPolicy, metrics);
    for (LogSlice slice : task.slices()) {
      scanner.add(slice.partition() + "@" + slice.from(), slice);
    }
  }

  @Override
  public boolean next() {
    while (rowsWanted > 0) {
      Fetched<B> step = scanner.take();
      if (step == null) {
        return false;
      }
      B batch = step.batch();
      if (batch != null) {
        current = VectorView.batchOf(schema, projection.toRows(step.slice(), batch));
        current.setNumRows((int) Math.min(current.numRows(), rowsWanted));
        rowsWanted -= current.numRows();
        return true;
      }
    }
    return false;
  }

  @Override
  public ColumnarBatch get() {
    return requireNonNull(current);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return metrics.values();
  }

  @Override
  public void close() {
    try (warehouse) {
      scanner.close();
    }
  }
}
