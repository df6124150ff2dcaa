package dev.lakestream.spark.internal.catalog;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.ReadOptions;
import dev.lakestream.spark.internal.scan.Selection;
import dev.lakestream.spark.internal.scan.StreamScanBuilder;
import dev.lakestream.spark.internal.type.SparkTypes;
import dev.lakestream.spark.internal.type.StreamMetadataColumn;
import java.util.List;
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
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A stream as a table of its declared columns, with the stream columns as metadata columns. */
public record StreamTable(WarehouseConfig config, StreamDescriptor stream)
    implements SupportsRead, SupportsMetadataColumns {
  static final String PROVIDER = "lakestream";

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
    return CatalogV2Util.structTypeToV2Columns(
        SparkTypes.toSpark(stream.schema().userTableColumns()));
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
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Map<String, String> options = ReadOptions.respell(given.asCaseSensitiveMap(), ReadOptions.KEYS);
    ReadOptions.checkKnown(options.keySet(), ReadOptions.KEYS, "a read of stream " + name());
    return new StreamScanBuilder(
        config,
        // Loaded again, as a view or a DataFrame may be older than some of the partitions.
        streams -> List.of(Selection.whole(streams.load(stream.ref()))),
        ReadOptions.parse(options),
        new RowProjection(stream.schema().userTableColumns()),
        names -> new RowProjection(names.stream().map(stream.schema()::tableColumn).toList()));
  }
}
