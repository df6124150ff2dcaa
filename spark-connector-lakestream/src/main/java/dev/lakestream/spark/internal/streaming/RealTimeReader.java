package dev.lakestream.spark.internal.streaming;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.Projection;
import dev.lakestream.spark.internal.type.VectorView;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.PartitionOffset;
import org.apache.spark.sql.connector.read.streaming.SupportsRealTimeRead;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Follows a task's partitions row by row, until Spark says that the batch's time is over. */
final class RealTimeReader<B> implements SupportsRealTimeRead<InternalRow> {
  private final Warehouse warehouse;
  private final Projection<B> projection;
  private final StructType schema;
  private final StreamScanner<B> scanner;
  private final Map<StreamRef, Map<Integer, Long>> positions = new HashMap<>();
  private @Nullable Fetched<B> step;
  private @Nullable ColumnarBatch rows;
  private int rowsGiven;

  /** The next offset to read in each of a task's partitions. */
  record Reached(Map<StreamRef, Map<Integer, Long>> offsets) implements PartitionOffset {}

  record Factory(WarehouseConfig config, Projection<?> projection, TrimPolicy trimPolicy)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
      Warehouse warehouse = Warehouse.openLingering(config);
      try {
        return new RealTimeReader<>(warehouse, projection, trimPolicy, (RealTimeTask) task);
      } catch (RuntimeException e) {
        warehouse.close();
        throw e;
      }
    }
  }

  private RealTimeReader(
      Warehouse warehouse, Projection<B> projection, TrimPolicy trimPolicy, RealTimeTask task) {
    this.warehouse = warehouse;
    this.projection = projection;
    this.schema = projection.schema();
    this.scanner = projection.open(warehouse.storage(), trimPolicy, ScanListener.NONE);
    for (RealTimeTask.Start start : task.starts()) {
      LogSlice slice =
          new LogSlice(start.stream(), start.partition(), start.offset(), LogIndex.UNBOUNDED);
      scanner.add(slice.log().toString(), slice);
      moveTo(slice, start.offset());
    }
  }

  @Override
  public RecordStatus nextWithTimeout(Long timeoutMillis) {
    long deadline = warehouse.storage().now() + timeoutMillis;
    while (rows == null || rowsGiven == rows.numRows()) {
      if (TaskContext.get().isInterrupted()) {
        throw new TaskKilledException();
      }
      if (warehouse.storage().now() >= deadline) {
        return RecordStatus.newStatusWithoutArrivalTime(false);
      }
      fetch();
    }
    rowsGiven++;
    return RecordStatus.newStatusWithoutArrivalTime(true);
  }

  @Override
  public boolean next() {
    throw new UnsupportedOperationException("Spark gives a real-time reader a timeout");
  }

  @Override
  public InternalRow get() {
    return requireNonNull(rows).getRow(rowsGiven - 1);
  }

  @Override
  public PartitionOffset getOffset() {
    countRowsGiven();
    return new Reached(positions);
  }

  @Override
  public void close() {
    try (warehouse) {
      scanner.close();
    }
  }

  private void fetch() {
    countRowsGiven();
    step = scanner.tail();
    B batch = step == null ? null : step.batch();
    rows =
        step == null || batch == null
            ? null
            : VectorView.batchOf(schema, projection.toRows(step.slice(), batch));
    rowsGiven = 0;
  }

  /** Time may run out in the middle of a step, whose other rows are then the next batch's. */
  private void countRowsGiven() {
    if (step != null) {
      B batch = step.batch();
      boolean finished = batch == null || rowsGiven == requireNonNull(rows).numRows();
      moveTo(
          step.slice(),
          finished ? step.nextOffset() : projection.offsets(requireNonNull(batch)).get(rowsGiven));
    }
  }

  private void moveTo(LogSlice slice, long offset) {
    positions
        .computeIfAbsent(slice.stream().ref(), stream -> new HashMap<>())
        .put(slice.partition(), offset);
  }
}
