package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What every task of a scan shares. Spark sends it to the executors. */
record TaskReaderFactory(WarehouseConfig config, Projection<?> projection, TrimPolicy trimPolicy)
    implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition task) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
    Warehouse warehouse = Warehouse.openLingering(config);
    try {
      return new TaskReader<>(warehouse, projection, trimPolicy, (ScanTask) task);
    } catch (RuntimeException e) {
      warehouse.close();
      throw e;
    }
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition task) {
    throw new UnsupportedOperationException("Every Lakestream scan is columnar");
  }
}
