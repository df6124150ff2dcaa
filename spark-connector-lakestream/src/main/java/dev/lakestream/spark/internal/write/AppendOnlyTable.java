package dev.lakestream.spark.internal.write;

import java.util.EnumSet;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;

/**
 * A table that takes appends. It claims every other change too, only so that Spark lets it refuse
 * each with the reason.
 */
public interface AppendOnlyTable
    extends SupportsWrite, TruncatableTable, SupportsRowLevelOperations {
  /** The given capabilities, and those for writing. */
  static Set<TableCapability> withWrites(Set<TableCapability> others) {
    Set<TableCapability> all =
        EnumSet.of(
            TableCapability.BATCH_WRITE,
            TableCapability.STREAMING_WRITE,
            TableCapability.TRUNCATE,
            TableCapability.OVERWRITE_BY_FILTER,
            TableCapability.OVERWRITE_DYNAMIC);
    all.addAll(others);
    return all;
  }

  @Override
  default boolean truncateTable() {
    throw Refusals.truncate(name());
  }

  @Override
  default RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    throw Refusals.rowChange(name(), info.command());
  }
}
