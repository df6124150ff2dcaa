package dev.lakestream.spark.internal.scan;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/** Makes readers of batches, and never of rows. */
interface ColumnarReaderFactory extends PartitionReaderFactory {
  @Override
  default boolean supportColumnarReads(InputPartition task) {
    return true;
  }

  @Override
  default PartitionReader<InternalRow> createReader(InputPartition task) {
    throw new UnsupportedOperationException("This scan is columnar");
  }
}
