package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What every task of a scan shares. Spark sends it to the executors.
 *
 * @param limit the most rows that a task gives
 */
public record TaskReaderFactory(
    WarehouseConfig config, Projection<?> projection, TrimPolicy trimPolicy, long limit)
    implements ColumnarReaderFactory {
  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
    Warehouse warehouse = Warehouse.openLingering(config);
    try {
      return new TaskReader<>(warehouse, projection, trimPolicy, (ScanTask) task, limit);
    } catch (RuntimeException e) {
      warehouse.close();
      throw e;
    }
  }
}
