package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.spark.internal.type.VectorView;
import java.io.IOException;
import java.util.Collections;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives one row of a pushed-down count(*), for Spark to add to those of the other tasks. */
final class CountReader implements PartitionReader<ColumnarBatch> {
  private final @Nullable PartitionReader<ColumnarBatch> rows;
  private final int columns;
  private long count;
  private boolean given;

  /** The rows that the index has counted. */
  record Counted(long rows) implements InputPartition {}

  record Factory(TaskReaderFactory rows, int columns) implements ColumnarReaderFactory {
    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
      return task instanceof Counted counted
          ? new CountReader(null, counted.rows(), columns)
          : new CountReader(rows.createColumnarReader(task), 0, columns);
    }
  }

  private CountReader(@Nullable PartitionReader<ColumnarBatch> rows, long count, int columns) {
    this.rows = rows;
    this.count = count;
    this.columns = columns;
  }

  static StructType schema(int columns) {
    return DataTypes.createStructType(
        IntStream.range(0, columns)
            .mapToObj(i -> DataTypes.createStructField("count_" + i, DataTypes.LongType, false))
            .toList());
  }

  @Override
  public boolean next() throws IOException {
    if (given) {
      return false;
    }
    while (rows != null && rows.next()) {
      count += rows.get().numRows();
      if (TaskContext.get().isInterrupted()) {
        throw new TaskKilledException();
      }
    }
    given = true;
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return VectorView.batchOf(
        schema(columns),
        StructVector.wrap(Collections.nCopies(columns, LongVector.repeating(count, 1)), 1));
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return rows == null ? new CustomTaskMetric[0] : rows.currentMetricsValues();
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
    }
  }
}
