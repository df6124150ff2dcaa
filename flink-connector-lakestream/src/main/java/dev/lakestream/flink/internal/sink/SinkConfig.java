package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.jspecify.annotations.Nullable;

/**
 * Where a sink writes, and how.
 *
 * @param incarnation set if the job was planned against the stream's schema
 * @param guarantee null for the strongest that the job allows
 */
public record SinkConfig(
    WarehouseConfig warehouse,
    StreamId stream,
    @Nullable String incarnation,
    @Nullable DeliveryGuarantee guarantee,
    Duration flushInterval)
    implements Serializable {

  public SinkConfig {
    checkFlushInterval(flushInterval, stream);
  }

  public static void checkFlushInterval(Duration flushInterval, StreamId stream) {
    if (flushInterval.toMillis() < 1) {
      throw INVALID.error(
          "Cannot write to stream %s with a flush interval of %d ms. Set 'sink.flush-interval' (setFlushInterval) to 1 ms or more.",
          stream, flushInterval.toMillis());
    }
  }

  StreamDescriptor load(Streams streams) {
    return incarnation == null
        ? streams.load(stream)
        : streams.load(new StreamRef(stream, incarnation));
  }
}
