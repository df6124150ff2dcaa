package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static org.apache.iceberg.CatalogProperties.CATALOG_IMPL;
import static org.apache.iceberg.CatalogProperties.FILE_IO_IMPL;
import static org.apache.iceberg.CatalogProperties.URI;
import static org.apache.iceberg.CatalogProperties.WAREHOUSE_LOCATION;
import static org.apache.iceberg.CatalogUtil.ICEBERG_CATALOG_TYPE;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.cloud.Cloud;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.sqlite.JDBC;

/** Opens the Iceberg catalog that a warehouse's tables are in. */
public final class IcebergCatalogs {
  /** The catalog's name, which a JDBC catalog stores with each table. */
  public static final String NAME = "lakestream";

  /** Lists the properties that only other clients need, since we read through our own store. */
  private static final String FOR_OTHERS = "lakestream.for-other-clients";

  private static final String CLIENT_FACTORY = "client.factory";
  private static final String ROLE_REGION = "client.assume-role.region";

  /** Put together at run time, so that shading leaves it as other clients know it. */
  private static final String ICEBERG = String.join(".", "org", "apache", "iceberg");

  private static final Map<String, String> TYPES_BY_CLASS =
      Map.of(
          ICEBERG + ".rest.RESTCatalog", "rest",
          ICEBERG + ".jdbc.JdbcCatalog", "jdbc",
          ICEBERG + ".aws.glue.GlueCatalog", "glue");

  private IcebergCatalogs() {}

  /**
   * The properties that open the catalog in any Iceberg client, secrets included.
   *
   * @param embeddedFile holds a JDBC catalog if the user chose none; null in a remote warehouse
   * @param storeOptions those of the warehouse's object store
   * @param given the {@code iceberg.*} options without that prefix, which win over all else
   */
  public static Map<String, String> properties(
      String warehouseUri,
      @Nullable Path embeddedFile,
      Map<String, String> storeOptions,
      Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(storeOptions);
    String type = type(given);
    // To a REST server, this property is a name that the server knows, not a location.
    if (!type.equals("rest")) {
      properties.put(WAREHOUSE_LOCATION, warehouseUri);
    }
    if (type.isEmpty() && embeddedFile != null) {
      properties.put(ICEBERG_CATALOG_TYPE, "jdbc");
      properties.put(URI, JDBC.PREFIX + embeddedFile.toUri());
      properties.put("jdbc.schema-version", "V1");
      properties.put("jdbc.busy_timeout", "60000");
    }
    properties.putAll(given);
    if (warehouseUri.startsWith("s3")) {
      addForS3Clients(properties);
    }
    Cloud.of(warehouseUri)
        .map(cloud -> cloud == Cloud.GCS ? ".gcp.gcs.GCSFileIO" : ".azure.adlsv2.ADLSFileIO")
        .ifPresent(fileIo -> offerFileIo(fileIo, properties));
    return properties;
  }

  /** Needs no Hadoop configuration. Close the catalog if it is {@link java.io.Closeable}. */
  public static Catalog open(Storage storage, Map<String, String> clientProperties) {
    Map<String, String> properties = new HashMap<>(clientProperties);
    List.of(properties.getOrDefault(FOR_OTHERS, "").split(",", -1)).forEach(properties::remove);
    for (String key : List.of(FILE_IO_IMPL, CLIENT_FACTORY)) {
      properties.computeIfPresent(key, (unused, className) -> inOurIceberg(className));
    }
    if (properties.containsKey(ICEBERG_CATALOG_TYPE) && properties.containsKey(CATALOG_IMPL)) {
      throw INVALID.error("Set option 'iceberg.type' or 'iceberg.catalog-impl', not both.");
    }
    return switch (type(properties)) {
      case "" ->
          throw INVALID.error(
              "Warehouse %s has no Iceberg catalog. Set option 'iceberg.type' to 'rest' or 'jdbc' (with 'iceberg.uri') or to 'glue', or set 'iceberg.catalog-impl'. For a stream with no table, set 'table.formats' to 'none'.",
              storage.objects().uri(""));
      case "jdbc" ->
          JdbcCatalogs.open(storage, uri(properties), properties, fileIo(storage, properties));
      case "rest" -> RestCatalogs.open(uri(properties), properties, fileIo(storage, properties));
      default -> openByName(storage, properties);
    };
  }

  /** As {@link #open}, but it sets nothing up. An SQLite file that is missing holds no table. */
  public static Catalog openToRead(Storage storage, Map<String, String> clientProperties) {
    Map<String, String> properties = new HashMap<>(clientProperties);
    if (type(properties).equals("jdbc")) {
      if (JdbcCatalogs.isMissingFile(uri(properties))) {
        InMemoryCatalog empty = new InMemoryCatalog();
        empty.initialize(NAME, Map.of());
        return empty;
      }
      properties.put("jdbc.init-catalog-tables", "false");
      // Stating a version asks for a migration to it.
      properties.remove("jdbc.schema-version");
    }
    return open(storage, properties);
  }

  /**
   * For another client in this process, which lacks Iceberg's jars for the store: it reads through
   * ours, unless the user has chosen a FileIO.
   */
  public static void lendStore(Storage storage, Map<String, String> clientProperties) {
    if (clientProperties.containsKey(FOR_OTHERS)) {
      clientProperties.put(FILE_IO_IMPL, ObjectStoreFileIo.class.getName());
      ObjectStoreFileIo.STORES.offer(storage.objects(), clientProperties);
    }
  }

  /** The name that a class of Iceberg's has here, which differs in a bundle. */
  private static String inOurIceberg(String className) {
    return className.startsWith(ICEBERG + ".")
        ? CatalogUtil.class.getPackageName() + className.substring(ICEBERG.length())
        : className;
  }

  private static Catalog openByName(Storage storage, Map<String, String> properties) {
    properties.putIfAbsent(FILE_IO_IMPL, ObjectStoreFileIo.class.getName());
    ObjectStoreFileIo.STORES.offer(storage.objects(), properties);
    if (type(properties).equals("glue") && !properties.containsKey(CLIENT_FACTORY)) {
      return SessionGlueCatalog.open(properties);
    }
    try {
      return CatalogUtil.buildIcebergCatalog(NAME, properties, null);
    } catch (RuntimeException | LinkageError e) {
      throw CatalogFailures.cannotOpen(
          INVALID,
          e,
          properties,
          "Set option 'iceberg.type' to rest, jdbc or glue, or check 'iceberg.catalog-impl', its options and its jars.");
    }
  }

  private static FileIO fileIo(Storage storage, Map<String, String> properties) {
    String chosen = properties.get(FILE_IO_IMPL);
    if (chosen == null) {
      return new ObjectStoreFileIo(storage.objects());
    }
    try {
      return CatalogUtil.loadFileIO(chosen, properties, null);
    } catch (RuntimeException | LinkageError e) {
      throw CatalogFailures.cannotOpen(
          INVALID, e, properties, "Check option 'iceberg.io-impl' and its jars, or remove it.");
    }
  }

  /**
   * Iceberg's Java clients take neither S3 nor a role by default, and know one name for a region.
   */
  private static void addForS3Clients(Map<String, String> properties) {
    String region = properties.getOrDefault("client.region", properties.get("s3.region"));
    if (region != null) {
      properties.put("client.region", region);
    }
    boolean ourFileIo = offerFileIo(".aws.s3.S3FileIO", properties);
    if (properties.containsKey("client.assume-role.arn")
        && !properties.containsKey(CLIENT_FACTORY)) {
      properties.put(CLIENT_FACTORY, ICEBERG + ".aws.AssumeRoleAwsClientFactory");
      if (region != null) {
        properties.putIfAbsent(ROLE_REGION, region);
      }
      if (ourFileIo) {
        properties.put(FOR_OTHERS, FILE_IO_IMPL + "," + CLIENT_FACTORY);
      }
    }
  }

  /** Names a FileIO for other clients. Returns false if the user has chosen one. */
  @CanIgnoreReturnValue
  private static boolean offerFileIo(String inIceberg, Map<String, String> properties) {
    boolean offered = properties.putIfAbsent(FILE_IO_IMPL, ICEBERG + inIceberg) == null;
    if (offered) {
      properties.put(FOR_OTHERS, FILE_IO_IMPL);
    }
    return offered;
  }

  /** A type's name, the name of a class that is of no known type, or nothing. */
  private static String type(Map<String, String> properties) {
    String implementation = properties.get(CATALOG_IMPL);
    return implementation == null
        ? properties.getOrDefault(ICEBERG_CATALOG_TYPE, "").toLowerCase(Locale.ROOT)
        : TYPES_BY_CLASS.getOrDefault(implementation, implementation);
  }

  private static String uri(Map<String, String> properties) {
    String uri = properties.get(URI);
    if (uri == null) {
      throw INVALID.error(
          "Option 'iceberg.uri' is missing. Set it to the address of the %s catalog.",
          type(properties));
    }
    return uri;
  }
}
