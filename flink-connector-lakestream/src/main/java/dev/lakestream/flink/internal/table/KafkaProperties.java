package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** What becomes of the options with which the Kafka connector configures its clients. */
public final class KafkaProperties {
  /** Where a partition that lacks the cursor starts. */
  public enum OffsetReset {
    EARLIEST,
    LATEST,
    NONE
  }

  /**
   * What to use in place of some refused properties.
   *
   * @param properties without {@code properties.}; a final {@code *} stands for any ending
   */
  public record Advice(List<String> properties, String instead) {
    private boolean covers(String property) {
      return properties.stream()
          .anyMatch(
              name ->
                  name.endsWith("*")
                      ? property.startsWith(name.substring(0, name.length() - 1))
                      : property.equals(name));
    }
  }

  private static final String PREFIX = "properties.";

  public static final ConfigOption<String> GROUP_ID =
      ConfigOptions.key(PREFIX + "group.id")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The same as `cursor`, but with Kafka's defaults: the startup mode is `group-offsets`, and a partition that lacks the cursor fails the job.");

  public static final ConfigOption<OffsetReset> OFFSET_RESET =
      ConfigOptions.key(PREFIX + "auto.offset.reset")
          .enumType(OffsetReset.class)
          .noDefaultValue()
          .withDescription(
              "Where `group-offsets` starts in a partition that lacks the cursor: `earliest`, `latest`, or `none` to fail. The default is `earliest` with `cursor`, and `none` with `properties.group.id`.");

  private static final ConfigOption<String> ISOLATION_LEVEL =
      ConfigOptions.key(PREFIX + "isolation.level")
          .stringType()
          .defaultValue("read_committed")
          .withDescription("Only `read_committed`: no read sees uncommitted records.");

  public static final List<ConfigOption<?>> ACCEPTED =
      List.of(GROUP_ID, OFFSET_RESET, ISOLATION_LEVEL);

  /** The first entry that covers a property holds. */
  public static final List<Advice> ADVICE =
      List.of(
          advice(
              "Set 'warehouse', and 'metadata' unless it is a local folder.", "bootstrap.servers"),
          advice(
              "Give the stores' credentials in the 's3.*' and 'oxia.*' options.",
              "security.*",
              "sasl.*",
              "ssl.*"),
          advice("Set the stream's option 'wal.compression'.", "compression.*"),
          advice("Set 'sink.flush-interval'.", "linger.ms", "batch.size"),
          advice("Set 'sink.partitioner'.", "partitioner.*"),
          advice(
              "Set 'sink.delivery-guarantee'. An acknowledged write is always durable, and a retry never repeats it.",
              "acks",
              "enable.idempotence",
              "retries",
              "max.in.flight.requests.per.connection"),
          advice(
              "Remove it: transactions name themselves and never time out.",
              "transaction.timeout.ms",
              "transactional.id"),
          advice(
              "Turn checkpoints on: each one that completes moves the cursor.",
              "enable.auto.commit",
              "auto.commit.interval.ms",
              "commit.offsets.on.checkpoint"),
          advice(
              "Set 'scan.topic-partition-discovery.interval'.",
              "partition.discovery.interval.ms",
              "metadata.max.age.ms"),
          advice(
              "Create the stream first, with CREATE TABLE in a lakestream catalog.",
              "allow.auto.create.topics"),
          advice("Remove it: a record may take 32 MiB.", "max.request.size"),
          advice("Remove it: there is no Kafka client to configure.", "*"));

  private KafkaProperties() {}

  /** Refuses every property that is not accepted, at once. Never shows a value. */
  static void check(Map<String, String> options) {
    String refusals =
        options.entrySet().stream()
            .filter(option -> option.getKey().startsWith(PREFIX))
            .sorted(Map.Entry.comparingByKey())
            .flatMap(
                option ->
                    instead(option.getKey(), option.getValue()).stream()
                        .map(fix -> "Cannot use option '" + option.getKey() + "'. " + fix))
            .collect(Collectors.joining(" "));
    if (!refusals.isEmpty()) {
      throw INVALID.error("A stream has no Kafka broker. %s", refusals);
    }
  }

  private static Optional<String> instead(String key, String value) {
    if (key.equals(ISOLATION_LEVEL.key()) && !value.equals(ISOLATION_LEVEL.defaultValue())) {
      return Optional.of(
          "Reads are always read_committed. To see records before a checkpoint, write them with 'sink.delivery-guarantee' = 'at-least-once'.");
    }
    if (ACCEPTED.stream().anyMatch(option -> option.key().equals(key))) {
      return Optional.empty();
    }
    String property = key.substring(PREFIX.length());
    return ADVICE.stream().filter(entry -> entry.covers(property)).map(Advice::instead).findFirst();
  }

  private static Advice advice(String instead, String... properties) {
    return new Advice(List.of(properties), instead);
  }
}
