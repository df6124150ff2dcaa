package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.option.Option;
import java.io.Serializable;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The checked options of a warehouse, with its paths made absolute so that every process means the
 * same place. Options may hold secrets, so it prints only the location.
 */
public final class WarehouseConfig implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final String WAREHOUSE = "warehouse";
  public static final String METADATA = "metadata";

  private enum Mode {
    OWNED
  }

  private static final Option<Mode> MODE = Option.choice("mode", Mode.OWNED);
  private static final String ICEBERG_PREFIX = "iceberg.";
  private static final String SQLITE_PREFIX = "sqlite:";
  private static final Pattern SCHEME =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):.*", Pattern.DOTALL);

  /** The keys that are taken as they are. */
  public static final List<String> KEYS = List.of(WAREHOUSE, METADATA, MODE.key());

  /** Any key that starts with one of these is taken too. */
  public static final List<String> KEY_PREFIXES = List.of(ICEBERG_PREFIX);

  private final TreeMap<String, String> options;

  private WarehouseConfig(Map<String, String> options) {
    this.options = new TreeMap<>(options);
  }

  /** Fails on any key that is not a warehouse's. */
  public static WarehouseConfig of(Map<String, String> given) {
    Option.checkKnown(
        given.keySet().stream().filter(key -> !isKey(key)).toList(),
        Stream.concat(KEYS.stream(), KEY_PREFIXES.stream().map(prefix -> prefix + "*")).toList(),
        "a lakestream warehouse");
    MODE.get(given);
    Map<String, String> options = new HashMap<>(given);
    options.put(WAREHOUSE, folder(given.getOrDefault(WAREHOUSE, "")).toString());
    options.computeIfPresent(METADATA, (key, address) -> SQLITE_PREFIX + sqliteFile(address));
    return new WarehouseConfig(options);
  }

  /** Takes the warehouse's options from among others. */
  public static WarehouseConfig pickedFrom(Map<String, String> mixed) {
    Map<String, String> picked = new HashMap<>(mixed);
    picked.keySet().removeIf(key -> !isKey(key));
    return of(picked);
  }

  public static boolean isKey(String key) {
    return KEYS.contains(key) || KEY_PREFIXES.stream().anyMatch(key::startsWith);
  }

  /** The options, secrets included: for passing on, never for showing. */
  public Map<String, String> toOptions() {
    return Collections.unmodifiableMap(options);
  }

  /** What any Iceberg client needs to open the catalog of this warehouse's tables. */
  public Map<String, String> icebergProperties() {
    Map<String, String> given = new HashMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(ICEBERG_PREFIX)) {
            given.put(key.substring(ICEBERG_PREFIX.length()), value);
          }
        });
    return IcebergCatalogs.properties("file://" + folder(), folder().resolve("iceberg.db"), given);
  }

  Path folder() {
    return Path.of(requireNonNull(options.get(WAREHOUSE)));
  }

  Path metadataFile() {
    String address = options.get(METADATA);
    return address == null ? folder().resolve("metadata.db") : sqliteFile(address);
  }

  private static Path folder(String location) {
    if (location.isBlank()) {
      throw INVALID.error(
          "Option 'warehouse' is missing. Set it to the folder that holds the streams.");
    }
    Matcher scheme = SCHEME.matcher(location);
    if (!scheme.matches()) {
      return absolute(WAREHOUSE, location);
    }
    if (!scheme.group(1).equalsIgnoreCase("file")
        || !location.matches("(?is)file:(///|/(?!/)).*")) {
      throw INVALID.error(
          "Cannot use this %s: address for option 'warehouse'. Give a local folder, as a path or as file:///path.",
          scheme.group(1));
    }
    // Taken literally, as Hadoop and Iceberg take it.
    return absolute(WAREHOUSE, location.substring("file:".length()));
  }

  private static Path sqliteFile(String address) {
    if (!address.startsWith(SQLITE_PREFIX) || address.equals(SQLITE_PREFIX)) {
      throw INVALID.error(
          "Cannot use this address for option 'metadata'. Give sqlite:PATH, or leave it out to keep the metadata in the warehouse.");
    }
    return absolute(METADATA, address.substring(SQLITE_PREFIX.length()));
  }

  private static Path absolute(String option, String path) {
    try {
      return Path.of(path).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw INVALID.error(
          "Cannot use option '%s' as a path: %s. Correct it.", option, e.getReason());
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof WarehouseConfig that && options.equals(that.options);
  }

  @Override
  public int hashCode() {
    return options.hashCode();
  }

  @Override
  public String toString() {
    return folder().toString();
  }
}
