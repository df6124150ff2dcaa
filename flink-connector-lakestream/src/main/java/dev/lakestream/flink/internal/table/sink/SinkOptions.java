package dev.lakestream.flink.internal.table.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.sink.SinkConfig;
import dev.lakestream.flink.internal.table.TableBinding;
import dev.lakestream.internal.write.WalWriter;
import java.time.Duration;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.table.factories.FactoryUtil;

/** A table's options for writing, spelled as the Kafka connector spells them. */
public final class SinkOptions {
  static final ConfigOption<DeliveryGuarantee> DELIVERY_GUARANTEE =
      ConfigOptions.key("sink.delivery-guarantee")
          .enumType(DeliveryGuarantee.class)
          .noDefaultValue()
          .withDescription(
              "exactly-once or at-least-once; none means at-least-once. The default is exactly-once in batch mode or with checkpoints on, and otherwise at-least-once.");

  static final ConfigOption<Duration> FLUSH_INTERVAL =
      ConfigOptions.key("sink.flush-interval")
          .durationType()
          .defaultValue(WalWriter.DEFAULT_FLUSH_INTERVAL)
          .withDescription("How long an at-least-once writer may hold a record before uploading.");

  static final ConfigOption<Integer> PARALLELISM = FactoryUtil.SINK_PARALLELISM;

  static final ConfigOption<String> TRANSACTIONAL_ID_PREFIX =
      ConfigOptions.key("sink.transactional-id-prefix")
          .stringType()
          .noDefaultValue()
          .withDescription("Refused: exactly-once writes need no prefix.");

  public static final Set<ConfigOption<?>> ALL =
      Set.of(DELIVERY_GUARANTEE, FLUSH_INTERVAL, PARALLELISM, TRANSACTIONAL_ID_PREFIX);

  private SinkOptions() {}

  /** Refuses what no write could accept, so that a catalog never stores it. */
  public static void check(ReadableConfig options, StreamId stream) {
    if (options.getOptional(TRANSACTIONAL_ID_PREFIX).isPresent()) {
      throw INVALID.error(
          "Option '%s' is not needed for stream %s: each writer names its own transactions, and they never time out. Remove it.",
          TRANSACTIONAL_ID_PREFIX.key(), stream);
    }
    SinkConfig.checkFlushInterval(options.get(FLUSH_INTERVAL), stream);
  }

  static SinkConfig toConfig(TableBinding table) {
    ReadableConfig options = table.options();
    check(options, table.stream().id());
    return new SinkConfig(
        table.warehouse(),
        table.stream().id(),
        table.stream().incarnation(),
        options.get(DELIVERY_GUARANTEE),
        options.get(FLUSH_INTERVAL));
  }
}
