package dev.lakestream.flink.internal.source;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.ursa.Refusals;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which records a source reads.
 *
 * @param planned the stream whose columns a SQL query was planned against
 * @param stop null for an unbounded source
 * @param cursor moved at each completed checkpoint
 * @param discoveryInterval how often an unbounded source looks for new partitions; zero for never
 */
public record SourceSettings(
    WarehouseConfig warehouse,
    List<StreamId> streams,
    @Nullable StreamRef planned,
    OffsetRule start,
    @Nullable OffsetRule stop,
    @Nullable String cursor,
    TrimPolicy trimPolicy,
    Duration discoveryInterval)
    implements Serializable {

  public static final Duration DEFAULT_DISCOVERY_INTERVAL = Duration.ofMinutes(5);

  public SourceSettings {
    if (cursor != null && warehouse.isAttached()) {
      throw Refusals.of("keep cursor '" + cursor + "'");
    }
  }

  /** Loads a stream that state names, provided that it is still the one to read. */
  StreamDescriptor load(Warehouse opened, StreamRef stream) {
    if (!streams.contains(stream.id())) {
      throw INVALID.error(
          "The restored state holds offsets of stream %s, but the source now reads %s. Read that stream too, or start without the source's old state.",
          stream.id(), streams);
    }
    return opened.storage().retrying(() -> opened.streams().load(stream));
  }

  StreamDescriptor load(Warehouse opened, StreamId id) {
    return planned != null
        ? load(opened, planned)
        : opened.storage().retrying(() -> opened.streams().load(id));
  }
}
