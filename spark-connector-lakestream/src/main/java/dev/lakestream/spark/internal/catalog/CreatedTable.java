package dev.lakestream.spark.internal.catalog;

import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;

/**
 * The target of a CREATE TABLE AS. Tasks need the stream's logs, so it exists, empty, while the
 * query runs, and is dropped if the query fails.
 */
public record CreatedTable(StreamTable table) implements StagedTable, SupportsWrite {
  @Override
  public String name() {
    return table.name();
  }

  @Override
  public Column[] columns() {
    return table.columns();
  }

  @Override
  public Map<String, String> properties() {
    return table.properties();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_WRITE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return table.newWriteBuilder(info);
  }

  /** The write's own commit has made the records visible. */
  @Override
  public void commitStagedChanges() {}

  @Override
  public void abortStagedChanges() {
    // A cancelled statement's thread is interrupted, which would fail every call to a store.
    boolean interrupted = Thread.interrupted();
    try (Warehouse warehouse = Warehouse.openLingering(table.config())) {
      // By its incarnation: the name may be another stream's by now.
      warehouse
          .streams()
          .find(table.stream().ref())
          .ifPresent(own -> warehouse.streams().drop(own.id()));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
