package dev.lakestream.internal.warehouse;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.option.SecretText;
import dev.lakestream.internal.registry.RegistryClient;
import dev.lakestream.internal.registry.RegistryOptions;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.cloud.Cloud;
import dev.lakestream.internal.store.cloud.CloudAddress;
import dev.lakestream.internal.store.ledger.BookKeeperOptions;
import dev.lakestream.internal.store.oxia.OxiaOptions;
import dev.lakestream.internal.store.s3.S3Options;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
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
    OWNED,
    ATTACHED
  }

  private static final Option<Mode> MODE = Option.choice("mode", Mode.OWNED);
  private static final String URSA_CATALOG = "ursa.catalog";
  private static final String URSA_COMPACTED = "ursa.compacted";
  private static final Option<ZoneId> URSA_TIME_ZONE =
      new Option<>("ursa.time-zone", "UTC", "a time zone, such as UTC or Europe/Paris", ZoneId::of);
  private static final String WAL_LOCATION = "wal.location";
  private static final String BOOKKEEPER = "bookkeeper.";
  private static final String ICEBERG = "iceberg.";
  private static final String[] S3 = S3Options.KEY_PREFIXES.toArray(String[]::new);
  private static final List<String> OBJECT_STORE_PREFIXES =
      Stream.concat(Stream.of(S3), Cloud.KEY_PREFIXES.stream()).toList();
  private static final String[] OBJECT_ADDRESSES = {WAREHOUSE, URSA_COMPACTED, WAL_LOCATION};
  private static final String OXIA = OxiaOptions.PREFIX;

  /** The keys that are taken as they are. */
  public static final List<String> KEYS =
      List.of(
          WAREHOUSE,
          METADATA,
          WAL_LOCATION,
          MODE.key(),
          URSA_CATALOG,
          URSA_COMPACTED,
          URSA_TIME_ZONE.key());

  /** Any key that starts with one of these is taken too. */
  public static final List<String> KEY_PREFIXES =
      Stream.concat(
              OBJECT_STORE_PREFIXES.stream(),
              Stream.of(RegistryOptions.PREFIX, ICEBERG, OXIA, BOOKKEEPER))
          .toList();

  private final TreeMap<String, String> options;

  private WarehouseConfig(Map<String, String> given) {
    options = new TreeMap<>(given);
    options.put(WAREHOUSE, Addresses.ofObjects(WAREHOUSE, given.getOrDefault(WAREHOUSE, "")));
    options.computeIfPresent(URSA_COMPACTED, Addresses::ofObjects);
    options.computeIfPresent(WAL_LOCATION, Addresses::ofObjects);
    for (String key : List.of(METADATA, URSA_CATALOG)) {
      options.computeIfPresent(
          key, (option, address) -> Addresses.ofMetadata(option, address, under(OXIA)));
    }
  }

  /** Fails on any key that is not a warehouse's, or that would have no effect. Reaches no store. */
  public static WarehouseConfig of(Map<String, String> given) {
    Option.checkKnown(
        given.keySet().stream().filter(key -> !isKey(key)).toList(),
        Stream.concat(KEYS.stream(), KEY_PREFIXES.stream().map(prefix -> prefix + "*")).toList(),
        "a lakestream warehouse");
    WarehouseConfig config = new WarehouseConfig(given);
    config.checkTogether();
    return config;
  }

  /** A place for tables and no streams, which needs no metadata store. */
  public static WarehouseConfig ofTables(Map<String, String> given, String owner) {
    List<String> prefixes =
        Stream.concat(OBJECT_STORE_PREFIXES.stream(), Stream.of(ICEBERG)).toList();
    Option.checkKnown(
        given.keySet().stream()
            .filter(key -> prefixes.stream().noneMatch(key::startsWith))
            .toList(),
        Stream.concat(Stream.of(WAREHOUSE), prefixes.stream().map(prefix -> prefix + "*")).toList(),
        owner);
    WarehouseConfig config = new WarehouseConfig(given);
    config.checkObjectStores();
    return config;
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

  private void checkTogether() {
    if (!options.containsKey(METADATA) && (isAttached() || Addresses.isRemote(location()))) {
      throw INVALID.error(
          "Option 'metadata' is missing, and only an owned warehouse in a local folder has a default. Set it to oxia://host:port/namespace.");
    }
    if (isAttached()) {
      refuse(under(ICEBERG), "an attached warehouse has no tables");
      refuse(under(WAL_LOCATION, BOOKKEEPER), "an attached warehouse's WAL is its cluster's");
      ursaTimeZone();
    } else {
      refuse(under("ursa."), "'mode' is not 'attached'");
      if (location().matches("(?s)\\w+://[^/]+//.*")) {
        throw INVALID.error(
            "Option 'warehouse' has two slashes after its bucket, which table readers would take for one. Remove one.");
      }
    }
    checkObjectStores();
    BookKeeperOptions.check(under(BOOKKEEPER));
    RegistryOptions.check(under(RegistryOptions.PREFIX));
    if (!hasRemoteMetadata()) {
      refuse(under(OXIA), "'metadata' is not an oxia:// address");
    }
  }

  private void checkObjectStores() {
    if (anyOf(Addresses::isS3, OBJECT_ADDRESSES)) {
      S3Options.check(under(S3));
    } else {
      refuse(under(S3), "'warehouse' is not an s3:// address");
    }
    for (Cloud cloud : Cloud.values()) {
      List<CloudAddress> addresses =
          Stream.of(OBJECT_ADDRESSES)
              .flatMap(key -> CloudAddress.find(key, options.getOrDefault(key, "")).stream())
              .filter(address -> address.cloud() == cloud)
              .toList();
      if (addresses.isEmpty()) {
        refuse(under(cloud.keyPrefix()), "'warehouse' is not an address like " + cloud.example());
      } else {
        cloud.check(addresses, options);
      }
    }
  }

  private static void refuse(Map<String, String> idle, String reason) {
    if (!idle.isEmpty()) {
      throw INVALID.error(
          "Option '%s' would have no effect, since %s. Remove it.",
          idle.keySet().iterator().next(), reason);
    }
  }

  /** The options, secrets included: for passing on, never for showing. */
  public Map<String, String> toOptions() {
    return Collections.unmodifiableMap(options);
  }

  /** The text without any secret of these options. */
  public String hideSecrets(String text) {
    return SecretText.hide(text, Secrets.resolveAvailable(options));
  }

  /** Whether the warehouse is an Ursa cluster's. */
  public boolean isAttached() {
    return MODE.get(options) == Mode.ATTACHED;
  }

  /** What any Iceberg client needs to open the catalog of this warehouse's tables. */
  public Map<String, String> icebergProperties() {
    Map<String, String> given = new HashMap<>();
    secretsUnder(ICEBERG)
        .forEach((key, value) -> given.put(key.substring(ICEBERG.length()), value));
    return Addresses.isRemote(location())
        ? IcebergCatalogs.properties(location(), null, storeOptions(location()), given)
        : IcebergCatalogs.properties(
            "file://" + location(), Path.of(location(), "iceberg.db"), secretsUnder(S3), given);
  }

  boolean hasRemoteMetadata() {
    return anyOf(Addresses::isOxia, METADATA, URSA_CATALOG);
  }

  /** The embedded catalog needs it before there is any object. */
  void createLocalFolder() {
    try {
      if (!Addresses.isRemote(location())) {
        Files.createDirectories(Path.of(location()));
      }
    } catch (IOException e) {
      throw INVALID.error(
          e, "Cannot create the folder %s: %s. Check option 'warehouse'.", location(), e);
    }
  }

  ObjectStore openObjects() {
    return openObjects(WAREHOUSE, location());
  }

  private ObjectStore openObjects(String option, String address) {
    return Addresses.openObjects(option, address, storeOptions(address));
  }

  /** Empty if the WAL is with the other objects. */
  Optional<ObjectStore> openWal() {
    return Optional.ofNullable(options.get(WAL_LOCATION))
        .map(address -> openObjects(WAL_LOCATION, address));
  }

  Map<String, String> bookKeeperOptions() {
    return secretsUnder(BOOKKEEPER);
  }

  MetadataStore openMetadata() {
    String address = options.get(METADATA);
    return Addresses.openMetadata(
        METADATA,
        address == null ? Addresses.embeddedMetadata(location()) : address,
        secretsUnder(OXIA));
  }

  void checkMetadataExists() {
    Addresses.checkMetadataExists(
        options.containsKey(METADATA)
            ? options.get(METADATA)
            : Addresses.embeddedMetadata(location()));
    Optional.ofNullable(options.get(URSA_CATALOG)).ifPresent(Addresses::checkMetadataExists);
  }

  SchemaRegistry openRegistry() {
    return RegistryClient.of(secretsUnder(RegistryOptions.PREFIX));
  }

  Optional<ObjectStore> openUrsaCompacted() {
    // Ursa drops a leading slash from this prefix, though not from the WAL's.
    return Optional.ofNullable(options.get(URSA_COMPACTED))
        .map(address -> address.replaceFirst("^(\\w+://[^/]+)/+", "$1/"))
        .map(address -> openObjects(URSA_COMPACTED, address));
  }

  /** Empty if the cluster keeps its catalog with its index. */
  Optional<MetadataStore> openUrsaCatalog() {
    return Optional.ofNullable(options.get(URSA_CATALOG))
        .map(address -> Addresses.openMetadata(URSA_CATALOG, address, secretsUnder(OXIA)));
  }

  ZoneId ursaTimeZone() {
    return URSA_TIME_ZONE.get(options);
  }

  private String location() {
    return requireNonNull(options.get(WAREHOUSE));
  }

  private Map<String, String> under(String... prefixes) {
    Map<String, String> picked = new TreeMap<>(options);
    picked.keySet().removeIf(key -> Stream.of(prefixes).noneMatch(key::startsWith));
    return picked;
  }

  private Map<String, String> secretsUnder(String... prefixes) {
    return Secrets.resolve(under(prefixes));
  }

  /** The options of the store at this address, with their secrets. */
  private Map<String, String> storeOptions(String address) {
    return Cloud.of(address)
        .map(cloud -> secretsUnder(cloud.keyPrefix()))
        .orElseGet(() -> secretsUnder(S3));
  }

  private boolean anyOf(Predicate<String> test, String... keys) {
    return Stream.of(keys).map(options::get).filter(Objects::nonNull).anyMatch(test);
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
    return location();
  }
}
