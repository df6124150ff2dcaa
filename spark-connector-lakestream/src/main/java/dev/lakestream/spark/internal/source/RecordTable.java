package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.spark.internal.scan.ReadOptions;
import dev.lakestream.spark.internal.scan.StreamScanBuilder;
import dev.lakestream.spark.internal.type.StreamMetadataColumn;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The records of the subscribed streams, as they were written or decoded into declared columns. */
final class RecordTable implements SupportsRead, SupportsMetadataColumns {
  private final Map<String, String> given;
  private final SourceOptions options;

  private final StructType schema;
  private final boolean declared;

  RecordTable(StructType schema, Map<String, String> given) {
    this.given = ReadOptions.respell(given, SourceOptions.KEYS);
    this.options = SourceOptions.parse(given);
    this.declared = !schema.catalogString().equals(options.columns().schema().catalogString());
    this.schema =
        declared ? DeclaredProjection.of(schema, true).schema() : options.columns().schema();
    Option<Boolean> idle =
        declared ? SourceOptions.INCLUDE_HEADERS : SourceOptions.FAIL_ON_BAD_RECORDS;
    if (this.given.containsKey(idle.key())) {
      throw INVALID.error(
          "Option '%s' would have no effect on a read %s a declared schema. Remove it.",
          idle.key(), declared ? "with" : "without");
    }
    // Each query selects again. This one is so that a wrong name fails where it was written.
    try (Warehouse warehouse = Warehouse.openLingering(options.config())) {
      options.subscription().select(warehouse.streams());
    }
  }

  @Override
  public String name() {
    return "lakestream(" + options.subscription().text() + ")";
  }

  @Override
  public org.apache.spark.sql.connector.catalog.Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(schema);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return declared ? StreamMetadataColumn.all() : new MetadataColumn[0];
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap perRead) {
    // These repeat the table's own, unless it is in the session catalog and the read adds some.
    Map<String, String> merged = new HashMap<>(given);
    merged.putAll(ReadOptions.respell(perRead.asCaseSensitiveMap(), SourceOptions.KEYS));
    SourceOptions scan = SourceOptions.parse(merged);
    if (!scan.columns().equals(options.columns())) {
      throw INVALID.error(
          "Cannot change option 'includeHeaders' for one read of %s: it decides the columns. Set it where the table is defined.",
          name());
    }
    if (declared) {
      DeclaredProjection rows = DeclaredProjection.of(schema, scan.failOnBadRecords());
      return new StreamScanBuilder(
          scan.config(), scan.subscription()::select, scan.read(), rows, rows::select);
    }
    return new StreamScanBuilder(
        scan.config(),
        scan.subscription()::select,
        scan.read(),
        scan.columns(),
        names -> new RecordProjection(names.stream().map(RecordColumn::named).toList()));
  }
}
