package dev.lakestream.spark.internal.operate;

import dev.lakestream.internal.operate.ResultRow;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** Reads a system table in one task, so that the driver never holds its rows. */
record SystemTableScan(WarehouseConfig config, SystemTableRef source)
    implements Scan, Batch, PartitionReaderFactory {

  private record WholeTable() implements InputPartition {}

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(source.table().columns());
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return new InputPartition[] {new WholeTable()};
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return this;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition task) {
    Warehouse warehouse = Warehouse.openLingering(config);
    try {
      return new Reader(warehouse, source.read(warehouse));
    } catch (RuntimeException e) {
      warehouse.close();
      throw e;
    }
  }

  @Override
  public String description() {
    return "Lakestream " + source;
  }

  @Override
  public String toString() {
    return description();
  }

  private static final class Reader implements PartitionReader<InternalRow> {
    private final Warehouse warehouse;
    private final Iterator<ResultRow> rows;
    private InternalRow current = InternalRow.empty();

    Reader(Warehouse warehouse, Iterator<ResultRow> rows) {
      this.warehouse = warehouse;
      this.rows = rows;
    }

    @Override
    public boolean next() {
      if (!rows.hasNext()) {
        return false;
      }
      current = SparkValues.toSpark(rows.next());
      return true;
    }

    @Override
    public InternalRow get() {
      return current;
    }

    @Override
    public void close() {
      warehouse.close();
    }
  }
}
