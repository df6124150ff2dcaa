package dev.lakestream.internal.store.cloud;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.option.SecretText;
import dev.lakestream.module.internal.BucketProvider.Backoff;
import dev.lakestream.module.internal.BucketProvider.Credential;
import dev.lakestream.module.internal.BucketProvider.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A cloud's checked options. Only {@link #settings} and what it calls need the module. */
abstract class CloudOptions {
  private static final int PART_STEP = 256 << 10;

  final Map<String, String> options;
  private final Option<Integer> partSize;
  private final Option<Integer> retries;
  private final Option<Integer> minWait;
  private final Option<Integer> maxWait;

  /** Takes the options that start with the prefix. */
  CloudOptions(Map<String, String> given, String prefix, String partSizeKey) {
    options = new TreeMap<>(given);
    options.keySet().removeIf(key -> !key.startsWith(prefix));
    options.replaceAll((key, value) -> value.strip());
    partSize = Option.integer(partSizeKey, 16 << 20, PART_STEP, 1 << 30);
    // With many more, Azure's doubling of the pause would overflow.
    retries = Option.integer(prefix + "retry.num-retries", 12, 0, 40);
    minWait = Option.integer(prefix + "retry.min-wait-ms", 100, 1, 600_000);
    maxWait = Option.integer(prefix + "retry.max-wait-ms", 10_000, 1, 600_000);
  }

  /** Refuses the options that none of these addresses would use. */
  abstract void checkUsedBy(List<CloudAddress> addresses);

  abstract Settings settings(CloudAddress address);

  /** The option that says who we are there. Empty for the default chain. */
  abstract Optional<String> credentialKey(CloudAddress address);

  abstract String endpointKey(CloudAddress address);

  /** What the credentials must be allowed, to follow "what they are allowed:". */
  abstract String privileges();

  final int partSize() {
    return partSize.get(options);
  }

  final String retriesKey() {
    return retries.key();
  }

  final String hideSecrets(String text) {
    return SecretText.hide(text, options);
  }

  final Settings settings(CloudAddress address, String endpoint, String owner, Credential who) {
    Backoff backoff =
        new Backoff(
            retries.get(options),
            Duration.ofMillis(minWait.get(options)),
            Duration.ofMillis(maxWait.get(options)));
    return new Settings(endpoint, owner, address.bucket(), who, partSize(), backoff);
  }

  /** Checks the options that both clouds have, and that each key is one of those or its own. */
  final void checkShared(List<String> keys, List<String> ownKeys, String cloudName) {
    List<Option<Integer>> numbers = List.of(partSize, retries, minWait, maxWait);
    Option.checkKnown(
        keys,
        Stream.concat(ownKeys.stream(), numbers.stream().map(Option::key)).toList(),
        cloudName);
    options.forEach(
        (key, value) -> require(!value.isEmpty(), key, "is empty. Give it a value or remove it"));
    numbers.forEach(number -> number.get(options));
    require(partSize() % PART_STEP == 0, partSize.key(), "must be a multiple of 262144 (256 KiB)");
    require(
        minWait.get(options) <= maxWait.get(options),
        minWait.key(),
        "must not be above '" + maxWait.key() + "'");
  }

  final void checkEndpoint(String key) {
    require(
        !options.containsKey(key)
            || text(key)
                .matches("https?://([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?(/[\\w.~/-]*)?"),
        key,
        "must be an address such as https://host:443, with no user, key or query in it. Give credentials in options of their own");
  }

  /** Empty if the option is not set. */
  final String text(String key) {
    return options.getOrDefault(key, "");
  }

  static void require(boolean holds, String key, String complaint) {
    if (!holds) {
      throw INVALID.error("Option '%s' %s.", key, complaint);
    }
  }
}
