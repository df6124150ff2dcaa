package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command-line arguments that name a warehouse, the same in every program. */
public final class WarehouseArguments {
  @Option(
      names = "--warehouse",
      paramLabel = "LOCATION",
      description = "A folder, or an s3://, gs:// or abfss:// address. Default: ./warehouse")
  private @Nullable String warehouse;

  @Option(
      names = "--metadata",
      paramLabel = "ADDRESS",
      description = "oxia://host:port/namespace. Default: SQLite, in the warehouse")
  private @Nullable String metadata;

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      description = "Any catalog option. May be repeated.")
  private Map<String, String> options = new HashMap<>();

  public WarehouseConfig toConfig() {
    Map<String, String> all = new HashMap<>(options);
    add(all, WarehouseConfig.WAREHOUSE, warehouse);
    add(all, WarehouseConfig.METADATA, metadata);
    all.putIfAbsent(WarehouseConfig.WAREHOUSE, "warehouse");
    return WarehouseConfig.of(all);
  }

  private static void add(Map<String, String> all, String key, @Nullable String value) {
    if (value != null && all.put(key, value) != null) {
      throw INVALID.error("Both --%s and --option %s=... are given. Keep one.", key, key);
    }
  }
}
