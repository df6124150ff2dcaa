package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Storage;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.util.PropertyUtil;
import org.sqlite.JDBC;

/** Goes round DriverManager, which does not see drivers in an engine's user class loader. */
final class JdbcCatalogs {
  private JdbcCatalogs() {}

  static Catalog open(Storage storage, String url, Map<String, String> properties, FileIO io) {
    if (!JDBC.isValidURL(url)) {
      return open(findDriver(url), url, properties, io);
    }
    // Two processes that set up a new file at once can trip over each other's DDL.
    return storage.retrying(() -> open(new JDBC(), url, properties, io));
  }

  private static Catalog open(
      Driver driver, String url, Map<String, String> properties, FileIO io) {
    Pool pool = new Pool(driver, url, properties);
    JdbcCatalog catalog = new JdbcCatalog(unused -> io, unused -> pool, true);
    try {
      catalog.initialize(IcebergCatalogs.NAME, properties);
      return catalog;
    } catch (UncheckedSQLException e) {
      pool.close();
      throw failure(e, url, properties);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }

  /** Whether opening the address would make a new SQLite file. */
  static boolean isMissingFile(String url) {
    if (!JDBC.isValidURL(url)) {
      return false;
    }
    String file = url.substring(JDBC.PREFIX.length()).replaceFirst("[?].*", "");
    return Files.notExists(
        file.startsWith("file:/")
            ? Path.of(URI.create(file))
            : Path.of(file.replaceFirst("^file:", "")));
  }

  private static LakestreamException failure(
      Exception cause, String url, Map<String, String> properties) {
    return CatalogFailures.cannotOpen(
        UNAVAILABLE,
        cause,
        properties,
        JDBC.isValidURL(url)
            ? "Check that its file can be written: iceberg.db in the warehouse, or option 'iceberg.uri'."
            : "Check options 'iceberg.uri', 'iceberg.jdbc.user' and 'iceberg.jdbc.password'.");
  }

  private static Driver findDriver(String url) {
    return Stream.of(
            ServiceLoader.load(Driver.class),
            ServiceLoader.load(Driver.class, JdbcCatalogs.class.getClassLoader()))
        .flatMap(ServiceLoader::stream)
        .map(ServiceLoader.Provider::get)
        .filter(driver -> accepts(driver, url))
        .findFirst()
        .orElseThrow(
            () ->
                INVALID.error(
                    "No JDBC driver takes the address in option 'iceberg.uri'. Correct it, or put the driver's jar beside this one."));
  }

  private static boolean accepts(Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException e) {
      return false;
    }
  }

  private static final class Pool extends JdbcClientPool {
    private final Driver driver;
    private final String url;
    private final Map<String, String> properties;

    Pool(Driver driver, String url, Map<String, String> properties) {
      super(url, properties);
      this.driver = driver;
      this.url = url;
      this.properties = properties;
    }

    @Override
    protected Connection newClient() {
      Properties settings = new Properties();
      settings.putAll(PropertyUtil.propertiesWithPrefix(properties, JdbcCatalog.PROPERTY_PREFIX));
      try {
        return driver.connect(url, settings);
      } catch (SQLException e) {
        throw failure(e, url, properties);
      }
    }
  }
}
