package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.jspecify.annotations.Nullable;

/**
 * Where a sink writes, and how.
 *
 * @param guarantee null for the strongest that the job allows
 * @param flushInterval null for the one that suits each stream's profile
 * @param shuffle whether each partition's records go to one writer
 * @param buffering null to write every change of a key
 */
public record SinkConfig(
    WarehouseConfig warehouse,
    SinkStreams streams,
    @Nullable DeliveryGuarantee guarantee,
    @Nullable Duration flushInterval,
    Duration discoveryInterval,
    boolean shuffle,
    @Nullable Buffering buffering)
    implements Serializable {
  public static final Duration DEFAULT_DISCOVERY_INTERVAL = Duration.ofMinutes(1);

  /** How many keys' last changes a writer may hold back, and for how long. */
  public record Buffering(int maxRows, Duration interval) implements Serializable {}

  public SinkConfig {
    checkIntervals(flushInterval, discoveryInterval, streams);
  }

  public static void checkIntervals(
      @Nullable Duration flush, Duration discovery, SinkStreams target) {
    if (flush != null && flush.toMillis() < 1) {
      throw INVALID.error(
          "Cannot write to %s with a flush interval of %d ms. Set 'sink.flush-interval' (setFlushInterval) to 1 ms or more.",
          target, flush.toMillis());
    }
    if (discovery.toMillis() < 1) {
      throw INVALID.error(
          "Cannot write to %s with a partition discovery interval of %d ms. Set 'sink.partition-discovery.interval' (setPartitionDiscoveryInterval) to 1 ms or more.",
          target, discovery.toMillis());
    }
  }
}
