package dev.lakestream.flink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.source.OffsetRule;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;

/** Builds a {@link LakestreamSource}. It needs a warehouse, streams and a deserializer. */
public final class LakestreamSourceBuilder<T> {
  private final Map<String, String> options = new HashMap<>();
  private List<String> streams = List.of();
  private @Nullable Pattern pattern;
  private Map<String, Set<Integer>> partitions = Map.of();
  private OffsetRule start = new OffsetRule.Earliest();
  private @Nullable OffsetRule stop;
  private boolean bounded;
  private @Nullable RecordDeserializer<T> deserializer;
  private @Nullable String cursor;
  private boolean skipTrimmedOffsets;
  private Duration discoveryInterval = SourceSettings.DEFAULT_DISCOVERY_INTERVAL;
  private long splitBytes = SourceSettings.DEFAULT_SPLIT_BYTES;
  private boolean keepPartitionOrder;

  LakestreamSourceBuilder() {}

  /** Sets the catalog option {@code warehouse}: a folder, or an address in a bucket. */
  public LakestreamSourceBuilder<T> setWarehouse(String location) {
    return setOption(WarehouseConfig.WAREHOUSE, location);
  }

  /** Sets an option of the warehouse, spelled as in the catalog, such as {@code metadata}. */
  public LakestreamSourceBuilder<T> setOption(String key, String value) {
    return setOptions(Map.of(key, value));
  }

  /** Sets these catalog options, and keeps the others. */
  public LakestreamSourceBuilder<T> setOptions(Map<String, String> catalogOptions) {
    options.putAll(catalogOptions);
    return this;
  }

  /** Each name is {@code namespace.stream}. */
  public LakestreamSourceBuilder<T> setStreams(String... names) {
    return setStreams(List.of(names));
  }

  /** As {@link #setStreams(String...)}. */
  public LakestreamSourceBuilder<T> setStreams(List<String> names) {
    streams = List.copyOf(names);
    return this;
  }

  /**
   * Reads the streams whose whole name, as {@code namespace.stream}, matches. In the default
   * namespace the bare name will do.
   */
  public LakestreamSourceBuilder<T> setStreamPattern(Pattern names) {
    pattern = requireNonNull(names, "names");
    return this;
  }

  /** Reads only these partitions, such as {@code Map.of("shop.orders", Set.of(0, 2))}. */
  public LakestreamSourceBuilder<T> setPartitions(Map<String, Set<Integer>> byStream) {
    partitions = new TreeMap<>();
    byStream.forEach((stream, numbers) -> partitions.put(stream, Set.copyOf(numbers)));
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
    bounded = true;
    return this;
  }

  /** Makes the source end at these offsets, but run as an unbounded one: never in batch mode. */
  public LakestreamSourceBuilder<T> setUnbounded(OffsetsInitializer stoppingOffsets) {
    stop = stoppingOffsets.rule;
    bounded = false;
    return this;
  }

  /** Makes the elements from whole records. */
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
   * How often a source with no stopping offsets looks for new streams and partitions, which it
   * reads from their earliest offset: 5 minutes unless set, zero for never.
   */
  public LakestreamSourceBuilder<T> setPartitionDiscoveryInterval(Duration interval) {
    discoveryInterval = interval;
    return this;
  }

  /** In batch mode, about the most stored data that a reader takes at once: 128 MB unless set. */
  public LakestreamSourceBuilder<T> setSplitSize(MemorySize size) {
    splitBytes = size.getBytes();
    return this;
  }

  /**
   * Keeps each partition in order in one reader in batch mode too, as streaming mode always does.
   * By default several readers share a large partition.
   */
  public LakestreamSourceBuilder<T> setKeepPartitionOrder(boolean keep) {
    keepPartitionOrder = keep;
    return this;
  }

  /** Checks the arguments. The warehouse is not opened until the job runs. */
  public LakestreamSource<T> build() {
    WarehouseConfig warehouse = WarehouseConfig.of(options);
    Map<StreamId, Set<Integer>> only = checkedPartitions();
    StreamSelection selection = selection(only);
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
    if (splitBytes == 0) {
      throw INVALID.error("The split size is zero. Give setSplitSize a positive size.");
    }
    TrimPolicy trimPolicy =
        skipTrimmedOffsets
            ? TrimPolicy.SKIP
            : TrimPolicy.fail("To go on without those records, call setSkipTrimmedOffsets(true).");
    SourceSettings settings =
        new SourceSettings(warehouse, selection)
            .withPartitions(only)
            .withStart(start)
            .withCursor(cursor)
            .withTrimPolicy(trimPolicy)
            .withDiscoveryInterval(discoveryInterval)
            .withSplitBytes(splitBytes)
            .withSplitting(
                keepPartitionOrder
                    ? SourceSettings.Splitting.WHOLE_PARTITIONS
                    : SourceSettings.Splitting.BY_SIZE);
    check(start, settings);
    check(stop, settings);
    return new LakestreamSource<>(
        bounded ? settings.withStop(stop) : settings.withUnboundedStop(stop), deserializer);
  }

  private StreamSelection selection(Map<StreamId, Set<Integer>> only) {
    long ways =
        Stream.of(!streams.isEmpty(), pattern != null, !only.isEmpty()).filter(set -> set).count();
    if (ways != 1) {
      throw INVALID.error(
          "The source %s. Call one of setStreams, setStreamPattern and setPartitions.",
          ways == 0 ? "has no stream to read" : "is told in more than one way what to read");
    }
    if (pattern != null) {
      return StreamSelection.matching(pattern);
    }
    return StreamSelection.named(
        only.isEmpty()
            ? streams.stream().map(StreamId::parse).toList()
            : List.copyOf(only.keySet()));
  }

  private Map<StreamId, Set<Integer>> checkedPartitions() {
    Map<StreamId, Set<Integer>> only = new LinkedHashMap<>();
    partitions.forEach(
        (stream, numbers) -> {
          if (numbers.isEmpty() || Collections.min(numbers) < 0) {
            throw INVALID.error(
                "Cannot read partitions %s of stream %s. Give at least one; they count from 0.",
                numbers, stream);
          }
          only.computeIfAbsent(StreamId.parse(stream), unused -> new TreeSet<>()).addAll(numbers);
        });
    return only;
  }

  private static void check(@Nullable OffsetRule rule, SourceSettings settings) {
    if (rule instanceof OffsetRule.AtCursor atCursor && atCursor.name().isEmpty()) {
      throw INVALID.error("The cursor's name is empty. Give OffsetsInitializer.cursor a name.");
    }
    if (rule instanceof OffsetRule.Specific specific) {
      specific.offsets().forEach((stream, offsets) -> check(stream, offsets, settings));
    }
  }

  private static void check(StreamId stream, Map<Integer, Long> offsets, SourceSettings settings) {
    if (!settings.streams().includes(stream)) {
      throw INVALID.error(
          "Offsets are given for [%s], but the source reads [%s]. Give offsets only for those streams.",
          stream, settings.streams());
    }
    Set<Integer> only = settings.partitionsOf(stream);
    offsets.forEach(
        (partition, offset) -> {
          if (partition < 0 || offset < 0 || !(only.isEmpty() || only.contains(partition))) {
            throw INVALID.error(
                "Cannot use offset %d for partition %d of stream %s. Give offsets from 0 up, for partitions that the source reads.",
                offset, partition, stream);
          }
        });
  }
}
