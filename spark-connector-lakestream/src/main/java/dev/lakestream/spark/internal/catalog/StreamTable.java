package dev.lakestream.spark.internal.catalog;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.source.TableRead;
import dev.lakestream.spark.internal.type.StreamMetadataColumn;
import dev.lakestream.spark.internal.write.AppendOnlyTable;
import dev.lakestream.spark.internal.write.StreamWriteBuilder;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A stream as a table of its declared columns, with the stream columns as metadata columns.
 *
 * @param asOfMillis the time that reads go back to, or null for now
 */
public record StreamTable(
    WarehouseConfig config, StreamDescriptor stream, @Nullable Long asOfMillis)
    implements SupportsRead, SupportsMetadataColumns, AppendOnlyTable {
  static final String PROVIDER = "lakestream";

  public StreamTable(WarehouseConfig config, StreamDescriptor stream) {
    this(config, stream, null);
  }

  @Override
  public String name() {
    return stream.id().toString();
  }

  @Override
  public String id() {
    return stream.incarnation();
  }

  @Override
  public org.apache.spark.sql.connector.catalog.Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(read().schema());
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return StreamMetadataColumn.all();
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(stream.options());
    properties.put(TableCatalog.PROP_PROVIDER, PROVIDER);
    if (stream.comment() != null) {
      properties.put(TableCatalog.PROP_COMMENT, stream.comment());
    }
    return properties;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return AppendOnlyTable.withWrites(read().capabilities());
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    return read().newScanBuilder(given);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return StreamWriteBuilder.ofTable(config, stream.ref(), info);
  }

  private TableRead read() {
    return new TableRead(config, stream, asOfMillis);
  }
}
