package dev.lakestream.mirror.internal;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.option.SecretText;
import dev.lakestream.internal.warehouse.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.KafkaClient;

/** What Kafka's clients are given: references are replaced, and classes have the bundle's names. */
final class ClientProperties {
  private static final String JAAS = "sasl.jaas.config";
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):[^}]+}");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]{4,})\"");
  private static final Pattern CLASS_KEY =
      Pattern.compile(".*\\.class|sasl\\.jaas\\.config|metric\\.reporters|security\\.providers");
  // Written so that the bundle's relocation does not take it for a name.
  private static final Pattern KAFKA_PACKAGE =
      Pattern.compile("^\\s*org\\.apache\\.kafka\\.|(?<=,)\\s*org\\.apache\\.kafka\\.");
  private static final String LOADED_PACKAGE =
      KafkaClient.class.getPackageName().replaceFirst("clients$", "");

  private final Map<String, Object> values = new HashMap<>();
  private final Map<String, String> secrets = new HashMap<>();

  ClientProperties(Map<String, String> given) {
    List<String> providers = List.of(given.getOrDefault("config.providers", "").split("\\s*,\\s*"));
    given.forEach(
        (key, text) -> {
          String named =
              CLASS_KEY.matcher(key).matches()
                  ? KAFKA_PACKAGE.matcher(text).replaceAll(LOADED_PACKAGE)
                  : text;
          String value =
              REFERENCE
                  .matcher(named)
                  .replaceAll(
                      reference ->
                          Matcher.quoteReplacement(
                              // Kafka's own providers have the same syntax.
                              providers.contains(reference.group(1))
                                  ? reference.group()
                                  : read(key, reference, named)));
          values.put(key, value);
          if (key.equals(JAAS)) {
            QUOTED.matcher(value).results().forEach(quoted -> remember(quoted.group(1)));
          } else if (SecretText.isSecretKey(key) || key.endsWith(".key")) {
            remember(value);
          }
        });
  }

  private String read(String key, MatchResult reference, String within) {
    String name = "secret in " + key;
    String secret = requireNonNull(Secrets.resolve(Map.of(name, reference.group())).get(name));
    remember(secret);
    boolean isQuoted = key.equals(JAAS) && within.startsWith("\"", reference.start() - 1);
    return isQuoted ? secret.replace("\\", "\\\\").replace("\"", "\\\"") : secret;
  }

  private void remember(String secret) {
    secrets.put("secret." + secrets.size(), secret);
  }

  Map<String, Object> toMap() {
    return new HashMap<>(values);
  }

  /** Takes the secrets out of what a client said. */
  String hideSecrets(String text) {
    // Its parser quotes whichever word it stumbles on.
    return text.contains("JAAS config") && values.containsKey(JAAS)
        ? JAAS
            + " is malformed. Write it as: LoginModule required username=\"NAME\" password=\"SECRET\";"
        : SecretText.hide(text, secrets);
  }
}
