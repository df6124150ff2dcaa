package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings for Kafka's clients as the user gave them. It never shows a value that is secret.
 */
public final class KafkaSettings implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(KafkaSettings.class);
  private static final String SERVERS = "bootstrap.servers";

  /** What the guarantee rests on. */
  private static final Map<String, String> FIXED =
      Map.of(
          "isolation.level", "read_committed",
          "auto.offset.reset", "none",
          "enable.auto.commit", "false",
          "allow.auto.create.topics", "false",
          "check.crcs", "true");

  private static final Pattern REFUSED =
      Pattern.compile("group\\..*|(key|value)\\.deserializer|interceptor\\.classes");
  // Anything else may be a piece of a secret that has slipped onto a line of its own.
  private static final Pattern NAME = Pattern.compile("acks|retries|[a-z][a-z0-9]*(\\.[\\w-]+)+");

  private final Map<String, String> given;

  private KafkaSettings(Map<String, String> given) {
    this.given = given;
  }

  /** The pairs, each {@code KEY=VALUE}, override the file, and the servers override both. */
  public static KafkaSettings of(
      @Nullable String servers, @Nullable Path file, List<String> pairs) {
    Map<String, String> given = new TreeMap<>();
    if (file != null) {
      read(file).forEach((key, value) -> given.put((String) key, ((String) value).strip()));
      if (!given.keySet().stream().allMatch(NAME.asMatchPredicate())) {
        throw INVALID.error(
            "Cannot read --kafka-config %s: a line does not start with the name of a setting. It is not shown, as it may be a secret. End each line of a longer value with \\, and start comments with #.",
            file);
      }
    }
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || !NAME.matcher(parts[0].strip()).matches()) {
        throw INVALID.error(
            "Cannot read a --kafka-option. Write it as KEY=VALUE, such as security.protocol=SSL.");
      }
      given.put(parts[0].strip(), parts[1].strip());
    }
    if (servers != null) {
      given.put(SERVERS, servers);
    }
    if (given.getOrDefault(SERVERS, "").isBlank()) {
      throw INVALID.error("No Kafka cluster is given. Add --bootstrap-servers HOST:PORT.");
    }
    given.forEach(KafkaSettings::check);
    return new KafkaSettings(given);
  }

  private static Properties read(Path file) {
    try {
      Properties properties = new Properties();
      properties.load(new StringReader(Files.readString(file).replace("\uFEFF", "")));
      return properties;
    } catch (CharacterCodingException e) {
      throw INVALID.error("Cannot read --kafka-config %s: it is not UTF-8. Save it as that.", file);
    } catch (IllegalArgumentException e) {
      throw INVALID.error(
          "Cannot read --kafka-config %s: it has a malformed \\u escape. Write a backslash as \\\\.",
          file);
    } catch (IOException e) {
      throw INVALID.error(e, "Cannot read --kafka-config %s. Check its path and access.", file);
    }
  }

  private static void check(String key, String value) {
    String fixed = FIXED.get(key);
    if (fixed != null && !fixed.equalsIgnoreCase(value)) {
      throw INVALID.error(
          "Cannot use the Kafka setting %s: an exact copy needs it to be %s. Remove it.",
          key, fixed);
    }
    if (value.matches("\".*\"|'.*'")) {
      throw INVALID.error(
          "Cannot use the Kafka setting %s: Kafka would take its quotes for a part of the value. Remove them, or give the value as ${env:NAME}.",
          key);
    }
    if (REFUSED.matcher(key).matches()) {
      throw INVALID.error(
          "Cannot use the Kafka setting %s: the mirror joins no group, and copies bytes as they are. Remove it.",
          key);
    }
    if (!ConsumerConfig.configNames().contains(key)
        && !AdminClientConfig.configNames().contains(key)
        && !key.startsWith("config.providers.")) {
      LOG.warn("Kafka's clients have no setting {}. Only a plug-in of yours can use it.", key);
    }
  }

  /** The settings on this machine, with their secrets. */
  ClientProperties resolve() {
    Map<String, String> all = new TreeMap<>(given);
    all.putAll(FIXED);
    all.putIfAbsent("fetch.max.bytes", Integer.toString(16 << 20));
    if (!all.containsKey("request.timeout.ms") && !all.containsKey("default.api.timeout.ms")) {
      // Kafka's own minute would keep a wrong address unreported for as long.
      all.put("request.timeout.ms", "15000");
      all.put("default.api.timeout.ms", "15000");
    }
    return new ClientProperties(all);
  }

  /** The cluster's address. */
  @Override
  public String toString() {
    return requireNonNull(given.get(SERVERS));
  }
}
