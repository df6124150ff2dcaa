package dev.lakestream.spark.internal.source;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.scan.ReadOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The checked options of the {@code lakestream} format. */
record SourceOptions(
    WarehouseConfig config, Subscription subscription, ReadOptions read, RecordProjection columns) {
  private static final Option<Boolean> INCLUDE_HEADERS = ReadOptions.flag("includeHeaders", false);

  static final List<String> KEYS =
      Stream.of(
              WarehouseConfig.KEYS,
              Subscription.KEYS,
              ReadOptions.KEYS,
              List.of(INCLUDE_HEADERS.key()))
          .flatMap(List::stream)
          .toList();

  static SourceOptions parse(Map<String, String> given) {
    Map<String, String> options = ReadOptions.respell(given, KEYS);
    // Spark makes up a location for each table of its session catalog, and passes it as a URI.
    // Any other path is from load(path), and is refused.
    options.entrySet().removeIf(e -> e.getKey().equals("path") && e.getValue().contains(":/"));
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
                .toList()));
  }
}
