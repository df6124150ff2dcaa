package dev.lakestream.flink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.source.OffsetRule;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.jspecify.annotations.Nullable;

/** Builds a {@link LakestreamSource}. It needs a warehouse, streams and a deserializer. */
public final class LakestreamSourceBuilder<T> {
  private final Map<String, String> options = new HashMap<>();
  private List<String> streams = List.of();
  private OffsetRule start = new OffsetRule.Earliest();
  private @Nullable OffsetRule stop;
  private @Nullable RecordDeserializer<T> deserializer;
  private @Nullable String cursor;
  private boolean skipTrimmedOffsets;
  private Duration discoveryInterval = SourceSettings.DEFAULT_DISCOVERY_INTERVAL;

  LakestreamSourceBuilder() {}

  public LakestreamSourceBuilder<T> setWarehouse(String location) {
    return setOption(WarehouseConfig.WAREHOUSE, location);
  }

  /** Sets an option of the warehouse, spelled as in the catalog, such as {@code metadata}. */
  public LakestreamSourceBuilder<T> setOption(String key, String value) {
    return setOptions(Map.of(key, value));
  }

  public LakestreamSourceBuilder<T> setOptions(Map<String, String> catalogOptions) {
    options.putAll(catalogOptions);
    return this;
  }

  /** Each name is {@code namespace.stream}. */
  public LakestreamSourceBuilder<T> setStreams(String... names) {
    return setStreams(List.of(names));
  }

  public LakestreamSourceBuilder<T> setStreams(List<String> names) {
    streams = List.copyOf(names);
    return this;
  }

  /** The earliest offsets unless set. A restored job goes on from its state instead. */
  public LakestreamSourceBuilder<T> setStartingOffsets(OffsetsInitializer offsets) {
    start = offsets.rule;
    return this;
  }

  /** Makes the source end at these offsets, which batch mode requires. */
  public LakestreamSourceBuilder<T> setBounded(OffsetsInitializer offsets) {
    stop = offsets.rule;
    return this;
  }

  public LakestreamSourceBuilder<T> setDeserializer(RecordDeserializer<T> recordDeserializer) {
    deserializer = recordDeserializer;
    return this;
  }

  /** Deserializes only values. Tombstones give no element. */
  public LakestreamSourceBuilder<T> setValueOnlyDeserializer(DeserializationSchema<T> schema) {
    return setDeserializer(new ValueOnlyDeserializer<>(requireNonNull(schema, "schema")));
  }

  /** Names a cursor to move at each completed checkpoint, as Kafka does a group's offsets. */
  public LakestreamSourceBuilder<T> setCursor(String name) {
    cursor = name;
    return this;
  }

  /** Goes on past offsets that were trimmed before they were read. By default the job fails. */
  public LakestreamSourceBuilder<T> setSkipTrimmedOffsets(boolean skip) {
    skipTrimmedOffsets = skip;
    return this;
  }

  /**
   * How often an unbounded source looks for new partitions: 5 minutes unless set, zero for never.
   */
  public LakestreamSourceBuilder<T> setPartitionDiscoveryInterval(Duration interval) {
    discoveryInterval = interval;
    return this;
  }

  /** Checks the arguments. The warehouse is not opened until the job runs. */
  public LakestreamSource<T> build() {
    WarehouseConfig warehouse = WarehouseConfig.of(options);
    List<StreamId> ids = streams.stream().map(StreamId::parse).distinct().toList();
    if (ids.isEmpty()) {
      throw INVALID.error("The source has no stream to read. Call setStreams.");
    }
    if (deserializer == null) {
      throw INVALID.error(
          "The source has no deserializer. Call setValueOnlyDeserializer or setDeserializer.");
    }
    if (cursor != null && cursor.isEmpty()) {
      throw INVALID.error("The cursor's name is empty. Give setCursor a name, or do not call it.");
    }
    if (discoveryInterval.isNegative()) {
      throw INVALID.error(
          "Cannot look for new partitions every %s. Give a positive interval, or zero for never.",
          discoveryInterval);
    }
    checkStreamsOf(start, ids);
    checkStreamsOf(stop, ids);
    TrimPolicy trimPolicy =
        skipTrimmedOffsets
            ? TrimPolicy.SKIP
            : TrimPolicy.fail("To go on without those records, call setSkipTrimmedOffsets(true).");
    return new LakestreamSource<>(
        new SourceSettings(
            warehouse, ids, null, start, stop, cursor, trimPolicy, discoveryInterval),
        deserializer);
  }

  private static void checkStreamsOf(@Nullable OffsetRule rule, List<StreamId> read) {
    if (rule instanceof OffsetRule.Specific specific
        && !read.containsAll(specific.offsets().keySet())) {
      throw INVALID.error(
          "Offsets are given for %s, but the source reads %s. Give offsets only for those streams.",
          specific.offsets().keySet(), read);
    }
  }
}
