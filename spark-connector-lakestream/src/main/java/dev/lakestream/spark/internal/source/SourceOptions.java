package dev.lakestream.spark.internal.source;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.ReadOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** The checked options of the {@code lakestream} format. */
record SourceOptions(
    WarehouseConfig config,
    Subscription subscription,
    ReadOptions read,
    RecordProjection columns,
    boolean failOnBadRecords) {
  static final Option<Boolean> FAIL_ON_BAD_RECORDS =
      Option.flag("failOnBadRecords", true)
          .describedAs(
              "With a declared schema: if false, records that do not fit it are left out and counted.");
  static final Option<Boolean> INCLUDE_HEADERS =
      Option.flag("includeHeaders", false).describedAs("Adds the `headers` column to a raw read.");

  static final List<Option<?>> OWN =
      Stream.concat(Subscription.ALL.stream(), Stream.of(INCLUDE_HEADERS, FAIL_ON_BAD_RECORDS))
          .toList();

  static final List<String> KEYS =
      Stream.of(WarehouseConfig.KEYS, ReadOptions.KEYS, OWN.stream().map(Option::key).toList())
          .flatMap(List::stream)
          .toList();

  static SourceOptions parse(Map<String, String> given) {
    Map<String, String> options = ReadOptions.respell(given, KEYS);
    removeSessionCatalogsOwn(options);
    ReadOptions.checkKnown(
        options.keySet().stream().filter(key -> !WarehouseConfig.isKey(key)).toList(),
        KEYS,
        "the lakestream format");
    boolean includeHeaders = INCLUDE_HEADERS.get(options);
    return new SourceOptions(
        WarehouseConfig.pickedFrom(options),
        Subscription.parse(options),
        ReadOptions.parse(options),
        new RecordProjection(
            Arrays.stream(RecordColumn.values())
                .filter(column -> includeHeaders || column != RecordColumn.HEADERS)
                .toList()),
        FAIL_ON_BAD_RECORDS.get(options));
  }

  /** Removes what Spark adds to the options of a table in its session catalog. */
  private static void removeSessionCatalogsOwn(Map<String, String> options) {
    // In CREATE TABLE: the statement's other clauses, and a prefixed copy of each option.
    if (options.remove(TableCatalog.PROP_PROVIDER) != null) {
      options.remove(TableCatalog.PROP_OWNER);
      options.remove(TableCatalog.PROP_COMMENT);
      options.keySet().removeIf(key -> key.startsWith(TableCatalog.OPTION_PREFIX));
    }
    // Afterwards: a location that it made up, as a URI. A path from load(name) stays, to be
    // refused.
    options.entrySet().removeIf(e -> e.getKey().equals("path") && e.getValue().contains(":/"));
  }
}
