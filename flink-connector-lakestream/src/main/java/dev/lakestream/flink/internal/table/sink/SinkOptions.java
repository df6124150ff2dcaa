package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.sink.SinkConfig;
import dev.lakestream.flink.internal.sink.SinkStreams;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.catalog.PlannedStreams;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** A table's options for writing, spelled as the Kafka connector spells them. */
public final class SinkOptions {
  static final ConfigOption<DeliveryGuarantee> DELIVERY_GUARANTEE =
      ConfigOptions.key("sink.delivery-guarantee")
          .enumType(DeliveryGuarantee.class)
          .noDefaultValue()
          .withDescription(
              "`exactly-once` or `at-least-once`; `none` means `at-least-once`. The default is `exactly-once` in batch mode or with checkpoints on, and otherwise `at-least-once`.");

  private static final ConfigOption<DeliveryGuarantee> SEMANTIC =
      ConfigOptions.key("sink.semantic")
          .enumType(DeliveryGuarantee.class)
          .noDefaultValue()
          .withDescription("The old name of `sink.delivery-guarantee`.");

  static final ConfigOption<String> PARTITIONER =
      ConfigOptions.key("sink.partitioner")
          .stringType()
          .defaultValue("default")
          .withDescription(
              "`default` (the key's murmur2 hash, or one partition for each flush), `fixed` (one partition for each subtask), `round-robin` (for records with no key), or a class that implements `LakestreamPartitioner<RowData>`. Not for upsert tables.");

  static final ConfigOption<Integer> PARALLELISM =
      ConfigOptions.key(FactoryUtil.SINK_PARALLELISM.key())
          .intType()
          .noDefaultValue()
          .withDescription("The number of writers. The default is the parallelism of their input.");

  private static final ConfigOption<Duration> FLUSH_INTERVAL =
      ConfigOptions.key("sink.flush-interval")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "How long an at-least-once writer may hold a record before it uploads it. The default is 250 ms, or 5 ms while the stream's `wal.profile` is `latency`.");

  private static final ConfigOption<Integer> BUFFER_ROWS =
      ConfigOptions.key("sink.buffer-flush.max-rows")
          .intType()
          .defaultValue(0)
          .withDescription(
              "For an upsert table, how many keys a writer may hold back, writing only the last change of each. Set it with `sink.buffer-flush.interval`; 0 writes every change.");

  private static final ConfigOption<Duration> BUFFER_INTERVAL =
      ConfigOptions.key("sink.buffer-flush.interval")
          .durationType()
          .defaultValue(Duration.ZERO)
          .withDescription(
              "How long a writer may hold those changes back. A checkpoint also writes them.");

  private static final ConfigOption<Duration> DISCOVERY_INTERVAL =
      ConfigOptions.key("sink.partition-discovery.interval")
          .durationType()
          .defaultValue(SinkConfig.DEFAULT_DISCOVERY_INTERVAL)
          .withDescription(
              "How soon a running sink begins to use partitions that a stream has gained.");

  private static final ConfigOption<Boolean> SHUFFLE =
      ConfigOptions.key("sink.shuffle-by-partition")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Sends all records of a partition to one writer. With many writers and many partitions, this trades a network shuffle for far fewer index writes.");

  /** The supported options. */
  public static final List<ConfigOption<?>> ALL =
      List.of(
          DELIVERY_GUARANTEE,
          SEMANTIC,
          PARTITIONER,
          PARALLELISM,
          FLUSH_INTERVAL,
          BUFFER_ROWS,
          BUFFER_INTERVAL,
          DISCOVERY_INTERVAL,
          SHUFFLE);

  private static final List<String> NEEDLESS =
      List.of("sink.transactional-id-prefix", "sink.transaction-naming-strategy");

  private SinkOptions() {}

  /** Call it before Flink looks for unknown options, which gives no reason. */
  public static void refuseNeedless(Map<String, String> options) {
    for (String key : NEEDLESS) {
      if (options.containsKey(key)) {
        throw INVALID.error(
            "Option '%s' is not needed: each writer names its own transactions, no two jobs' names can collide, and transactions never time out. Remove it.",
            key);
      }
    }
  }

  /** Refuses what no write could accept, so that a catalog never stores it. */
  public static void check(ReadableConfig options, StreamId stream, boolean upsert) {
    check(options, SinkStreams.only(stream), upsert);
  }

  private static void check(ReadableConfig options, SinkStreams streams, boolean upsert) {
    SinkConfig.checkIntervals(
        options.get(FLUSH_INTERVAL), options.get(DISCOVERY_INTERVAL), streams);
    if (options.getOptional(SEMANTIC).filter(old -> old != guarantee(options)).isPresent()) {
      throw INVALID.error(
          "Options 'sink.delivery-guarantee' and 'sink.semantic' mean the same, but differ for %s. Remove 'sink.semantic'.",
          streams);
    }
    int rows = options.get(BUFFER_ROWS);
    if (rows < 0 || (rows > 0) != (options.get(BUFFER_INTERVAL).toMillis() > 0)) {
      throw INVALID.error(
          "Cannot buffer changes for %s. Set both 'sink.buffer-flush.max-rows' and 'sink.buffer-flush.interval' above 0, or neither.",
          streams);
    }
    if (rows > 0 && !upsert) {
      throw INVALID.error(
          "Cannot buffer changes for %s: only an upsert table may drop all but a key's last one. Declare a PRIMARY KEY, or remove the 'sink.buffer-flush.*' options.",
          streams);
    }
    if (upsert && options.getOptional(PARTITIONER).isPresent()) {
      throw INVALID.error(
          "Cannot use option 'sink.partitioner' for %s: an upsert table's PRIMARY KEY picks the partition. Remove it.",
          streams);
    }
  }

  static SinkConfig toConfig(TableBinding table) {
    ReadableConfig options = table.options();
    SinkStreams streams = new SinkStreams(table.selection(), PlannedStreams.of(table.streams()));
    check(options, streams, table.upsert());
    int rows = options.get(BUFFER_ROWS);
    return new SinkConfig(
        table.warehouse(),
        streams,
        guarantee(options),
        options.get(FLUSH_INTERVAL),
        options.get(DISCOVERY_INTERVAL),
        options.get(SHUFFLE),
        rows == 0 ? null : new SinkConfig.Buffering(rows, options.get(BUFFER_INTERVAL)));
  }

  private static @Nullable DeliveryGuarantee guarantee(ReadableConfig options) {
    return options.getOptional(DELIVERY_GUARANTEE).orElse(options.get(SEMANTIC));
  }
}
