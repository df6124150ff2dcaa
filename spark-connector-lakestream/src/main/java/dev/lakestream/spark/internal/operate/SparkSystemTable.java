package dev.lakestream.spark.internal.operate;

import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A system table. It can only be read, and only in a batch. */
record SparkSystemTable(WarehouseConfig config, SystemTableRef source) implements SupportsRead {

  @Override
  public String name() {
    return source.toString();
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(SparkTypes.toSpark(source.table().columns()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of(TableCatalog.PROP_COMMENT, source.table().description());
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    source.checkReadable();
    return () -> new SystemTableScan(config, source);
  }

  @Override
  public String toString() {
    return name();
  }
}
