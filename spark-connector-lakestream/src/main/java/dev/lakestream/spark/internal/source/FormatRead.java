package dev.lakestream.spark.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.Bound;
import dev.lakestream.spark.internal.scan.Projection;
import dev.lakestream.spark.internal.scan.Read;
import dev.lakestream.spark.internal.scan.ReadOptions;
import dev.lakestream.spark.internal.type.StreamMetadataColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The reading side of a table of the {@code lakestream} format. */
public final class FormatRead {
  /** What the format's reads take, beside the warehouse's options and those of any read. */
  public static final List<Option<?>> OPTIONS = SourceOptions.OWN;

  private final Map<String, String> given;
  private final StructType schema;
  private final boolean declared;
  private final String name;

  /**
   * Spark makes a table in the same way for a read and for a write. Options that subscribe to
   * nothing may be a write's, so they are checked only if a read follows.
   */
  FormatRead(StructType schema, Map<String, String> given) {
    this.given = ReadOptions.respell(given, SourceOptions.KEYS);
    if (Subscription.KEYS.stream().noneMatch(this.given::containsKey)) {
      this.schema = schema;
      this.declared = false;
      this.name = "lakestream";
      return;
    }
    SourceOptions options = SourceOptions.parse(given);
    this.declared = !schema.catalogString().equals(options.columns().schema().catalogString());
    this.schema =
        declared ? DeclaredProjection.of(schema, true).visibleSchema() : options.columns().schema();
    this.name = "lakestream(" + options.subscription().text() + ")";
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

  /** The columns of a read that declares none. */
  static StructType rawSchema(Map<String, String> options) {
    return SourceOptions.parse(options).columns().schema();
  }

  /** Whether only a read could use this option. */
  static boolean isReadOption(String key) {
    return SourceOptions.KEYS.stream()
        .filter(known -> !WarehouseConfig.isKey(known))
        .anyMatch(key::equalsIgnoreCase);
  }

  String name() {
    return name;
  }

  StructType schema() {
    return schema;
  }

  MetadataColumn[] metadataColumns() {
    return declared ? StreamMetadataColumn.all() : new MetadataColumn[0];
  }

  Set<TableCapability> capabilities() {
    return StreamScanBuilder.CAPABILITIES;
  }

  ScanBuilder newScanBuilder(CaseInsensitiveStringMap perRead) {
    // These repeat the table's own, unless it is in the session catalog and the read adds some.
    Map<String, String> merged = new HashMap<>(given);
    merged.putAll(ReadOptions.respell(perRead.asCaseSensitiveMap(), SourceOptions.KEYS));
    SourceOptions scan = SourceOptions.parse(merged);
    if (!declared && !scan.columns().schema().equals(schema)) {
      throw INVALID.error(
          "Cannot change the columns of %s for one read. Set its subscription and option 'includeHeaders' where the table is defined.",
          name);
    }
    Projection<?> columns =
        declared ? DeclaredProjection.of(schema, scan.failOnBadRecords()) : scan.columns();
    return new StreamScanBuilder(
        new Read(scan.config(), scan.subscription(), scan.read(), columns),
        new Bound.Edge(Bound.LATEST));
  }
}
