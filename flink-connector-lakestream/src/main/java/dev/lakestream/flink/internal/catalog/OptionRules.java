package dev.lakestream.flink.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.table.LakestreamTableFactory;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.factories.FactoryUtil;

/** The options that a temporary table may have, but a stored one may not. */
final class OptionRules {
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "password|secret|token(?![.\\w-])|user[.-]info|jaas|api-?key|keystore\\.key",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern PASSWORD_IN_URL = Pattern.compile("://[^/@\\s]*:[^/@\\s]*@");

  private OptionRules() {}

  static void check(StreamId id, Map<String, String> options) {
    String connector =
        options.getOrDefault(FactoryUtil.CONNECTOR.key(), LakestreamTableFactory.IDENTIFIER);
    if (!connector.equals(LakestreamTableFactory.IDENTIFIER)) {
      throw INVALID.error(
          "Cannot store %s with 'connector' = '%s': every table of a lakestream catalog is a stream. Write CREATE TEMPORARY TABLE instead, or, for a stream LIKE such a table, add (EXCLUDING OPTIONS).",
          id, connector);
    }
    options.forEach(
        (key, value) -> {
          // Kafka's properties and the warehouse's options are refused anyway, with better advice.
          if (!key.startsWith("properties.")
              && !WarehouseConfig.isKey(key)
              && isSecret(key, value)) {
            throw INVALID.error(
                "Cannot store option '%s' of %s: it holds a secret, which every user of the warehouse could read. Give it in each statement, as the hint /*+ OPTIONS(...) */, or use a TEMPORARY table.",
                key, id);
          }
        });
  }

  private static boolean isSecret(String key, String value) {
    return SECRET_NAME.matcher(key).find()
        || PASSWORD_IN_URL.matcher(value).find()
        // A map option, such as avro-confluent.properties, may hold its keys in its value.
        || (key.endsWith(".properties") && SECRET_NAME.matcher(value).find());
  }
}
