package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.store.Storage;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.util.PropertyUtil;
import org.sqlite.JDBC;

/** Opens the Iceberg catalog that a warehouse's tables are in. */
public final class IcebergCatalogs {
  /** The catalog's name, which a JDBC catalog stores with each table. */
  public static final String NAME = "lakestream";

  private IcebergCatalogs() {}

  /**
   * The properties that open the catalog in any Iceberg client: the user's, over those of a JDBC
   * catalog in that SQLite file unless the user chose a catalog.
   */
  public static Map<String, String> properties(
      String warehouseUri, Path embeddedFile, Map<String, String> given) {
    Map<String, String> properties = new HashMap<>();
    properties.put(CatalogProperties.WAREHOUSE_LOCATION, warehouseUri);
    if (!given.containsKey(CatalogUtil.ICEBERG_CATALOG_TYPE)
        && !given.containsKey(CatalogProperties.CATALOG_IMPL)) {
      properties.put(CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC);
      properties.put(CatalogProperties.URI, JDBC.PREFIX + embeddedFile.toUri());
      properties.put("jdbc.schema-version", "V1");
      properties.put("jdbc.busy_timeout", "60000");
    }
    properties.putAll(given);
    return properties;
  }

  public static Catalog open(Storage storage, Map<String, String> properties) {
    if (!JDBC.isValidURL(properties.get(CatalogProperties.URI))) {
      return CatalogUtil.buildIcebergCatalog(NAME, properties, null);
    }
    // Two processes that set up a new file at once can trip over each other's DDL.
    return storage.retrying(
        () -> {
          JdbcCatalog catalog =
              new JdbcCatalog(
                  unused -> new ObjectStoreFileIo(storage.objects()), SqlitePool::new, true);
          try {
            catalog.initialize(NAME, properties);
            return catalog;
          } catch (UncheckedSQLException e) {
            catalog.close();
            throw UNAVAILABLE.error(
                e,
                "Cannot open the Iceberg catalog at %s: %s. Check that the file can be written.",
                properties.get(CatalogProperties.URI),
                e.getCause());
          }
        });
  }

  /** Goes round DriverManager, which does not see drivers in an engine's user class loader. */
  private static final class SqlitePool extends JdbcClientPool {
    private final String url;
    private final Properties settings = new Properties();

    SqlitePool(Map<String, String> properties) {
      super(properties.get(CatalogProperties.URI), properties);
      this.url = requireNonNull(properties.get(CatalogProperties.URI));
      settings.putAll(PropertyUtil.propertiesWithPrefix(properties, JdbcCatalog.PROPERTY_PREFIX));
    }

    @Override
    protected Connection newClient() {
      try {
        return JDBC.createConnection(url, settings);
      } catch (SQLException e) {
        throw new UncheckedSQLException(e, "Cannot connect to %s", url);
      }
    }
  }
}
