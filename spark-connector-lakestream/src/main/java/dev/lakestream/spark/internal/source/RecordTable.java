package dev.lakestream.spark.internal.source;

import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The records of the subscribed streams, as they were written or decoded into declared columns. */
final class RecordTable implements SupportsRead, SupportsMetadataColumns {
  private final FormatRead read;

  RecordTable(StructType schema, Map<String, String> options) {
    this.read = new FormatRead(schema, options);
  }

  @Override
  public String name() {
    return read.name();
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(read.schema());
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return read.metadataColumns();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return read.capabilities();
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return read.newScanBuilder(options);
  }
}
