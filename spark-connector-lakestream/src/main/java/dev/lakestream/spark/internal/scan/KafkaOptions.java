package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.Locale;
import java.util.Map;

/**
 * What becomes of the Kafka source's options that are for its client. Their values may be secret.
 */
final class KafkaOptions {
  private static final String NO_FETCHES =
      "there is no Kafka consumer, and calls to the stores are retried already. Remove it; the 's3.*' and 'oxia.*' options tune their clients";

  // By name in lower case.
  private static final Map<String, String> ADVICE =
      Map.of(
          "groupidprefix",
          "there are no consumer groups. Remove it, or set option 'cursor' to publish the query's position",
          "kafkaconsumer.polltimeoutms",
          NO_FETCHES,
          "fetchoffset.numretries",
          NO_FETCHES,
          "fetchoffset.retryintervalms",
          NO_FETCHES,
          "kafka.auto.offset.reset",
          "there is no Kafka consumer. Use option 'startingOffsets'",
          "kafka.isolation.level",
          "reads only ever see committed records. Remove it",
          "versionasof",
          "each partition has offsets of its own. Use option 'timestampAsOf' or 'endingOffsets'");

  private KafkaOptions() {}

  /** Fails, saying what to use instead, if the key is one that users bring from other sources. */
  static void refuse(String key) {
    String name = key.toLowerCase(Locale.ROOT);
    String advice = ADVICE.get(name);
    if (advice == null && name.startsWith("kafka.")) {
      advice =
          "streams are read from their store, with no Kafka broker or client. Remove it; 'warehouse' says where they are";
    }
    if (advice != null) {
      throw INVALID.error("Cannot use option '%s': %s.", key, advice);
    }
  }
}
