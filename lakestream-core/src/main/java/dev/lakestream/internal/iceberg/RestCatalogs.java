package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** Opens a REST catalog with timeouts, of which Iceberg's own are minutes long. */
final class RestCatalogs {
  private static final String CONNECT_TIMEOUT = "rest.client.connection-timeout-ms";
  private static final String READ_TIMEOUT = "rest.client.socket-timeout-ms";
  private static final Map<String, String> FIRST_CONTACT =
      Map.of(CONNECT_TIMEOUT, "5000", READ_TIMEOUT, "10000", "rest.client.max-retries", "2");
  private static final Map<String, String> LATER =
      Map.of(CONNECT_TIMEOUT, "5000", READ_TIMEOUT, "60000");

  private RestCatalogs() {}

  static Catalog open(String uri, Map<String, String> given, FileIO io) {
    if (!uri.matches("https?://[^/@]+(/.*)?")) {
      throw INVALID.error(
          "Option 'iceberg.uri' must be an address such as https://host:8181, with no user in it.");
    }
    Map<String, String> properties = new HashMap<>(given);
    // The reports would take a thread that outlives the catalog's close.
    properties.putIfAbsent(RESTCatalogProperties.METRICS_REPORTING_ENABLED, "false");
    // Iceberg builds one client to fetch the server's configuration, and another for the rest.
    AtomicBoolean first = new AtomicBoolean(true);
    RESTCatalog catalog =
        new RESTCatalog(config -> client(config, first.getAndSet(false) ? FIRST_CONTACT : LATER)) {
          @Override
          protected RESTSessionCatalog newSessionCatalog(
              Function<Map<String, String>, RESTClient> clients) {
            return new RESTSessionCatalog(clients, (session, config) -> io);
          }
        };
    try {
      catalog.initialize(IcebergCatalogs.NAME, properties);
      return catalog;
    } catch (RuntimeException e) {
      try {
        catalog.close();
      } catch (IOException closing) {
        e.addSuppressed(closing);
      }
      throw CatalogFailures.cannotOpen(
          UNAVAILABLE,
          e,
          properties,
          "Check option 'iceberg.uri', and 'iceberg.warehouse' and 'iceberg.credential' if the server needs them.");
    }
  }

  private static RESTClient client(Map<String, String> config, Map<String, String> defaults) {
    Map<String, String> settings = new HashMap<>(defaults);
    settings.putAll(config);
    return HTTPClient.builder(settings)
        .uri(settings.get(CatalogProperties.URI))
        .withHeaders(RESTUtil.configHeaders(settings))
        .build();
  }
}
