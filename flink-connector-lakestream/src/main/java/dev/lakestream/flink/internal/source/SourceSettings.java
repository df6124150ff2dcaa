package dev.lakestream.flink.internal.source;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.PlannedStreams;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.ursa.Refusals;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Which records a source reads. Immutable: each {@code with} method gives a changed copy. */
public final class SourceSettings implements Serializable {
  public static final Duration DEFAULT_DISCOVERY_INTERVAL = Duration.ofMinutes(5);
  public static final long DEFAULT_SPLIT_BYTES = 128L << 20;
  public static final long NO_LIMIT = Long.MAX_VALUE;

  private static final long serialVersionUID = 1L;

  /** How a read is shared out in batch mode. In streaming mode a partition is never cut. */
  public enum Splitting {
    BY_SIZE,
    /** Each partition is one slice, in one reader, as the latest record per key needs. */
    WHOLE_PARTITIONS
  }

  private final WarehouseConfig warehouse;
  private final StreamSelection streams;
  private PlannedStreams planned = PlannedStreams.NONE;
  private Map<StreamId, Set<Integer>> partitions = Map.of();
  private OffsetRule start = new OffsetRule.Earliest();
  private @Nullable OffsetRule stop;
  private boolean bounded;
  private @Nullable String cursor;
  private TrimPolicy trimPolicy = TrimPolicy.FAIL;
  private Duration discoveryInterval = DEFAULT_DISCOVERY_INTERVAL;
  private Filter filter = Filter.ALL;
  private long limit = NO_LIMIT;
  private Splitting splitting = Splitting.BY_SIZE;
  private long splitBytes = DEFAULT_SPLIT_BYTES;

  /** Reads all of the streams, from their earliest offsets, for ever. */
  public SourceSettings(WarehouseConfig warehouse, StreamSelection streams) {
    this.warehouse = warehouse;
    this.streams = streams;
  }

  /** The streams that a query was planned against. A named one must still be that very stream. */
  public SourceSettings withPlanned(PlannedStreams known) {
    return with(copy -> copy.planned = known);
  }

  /** Reads only these partitions of these streams. */
  public SourceSettings withPartitions(Map<StreamId, Set<Integer>> only) {
    return with(copy -> copy.partitions = Map.copyOf(only));
  }

  public SourceSettings withStart(OffsetRule rule) {
    return with(copy -> copy.start = rule);
  }

  /** Makes the source bounded; null makes it read for ever. */
  public SourceSettings withStop(@Nullable OffsetRule rule) {
    SourceSettings copy = withUnboundedStop(rule);
    copy.bounded = rule != null;
    return copy;
  }

  /** Ends there too, but Flink plans the job as one that does not end. */
  public SourceSettings withUnboundedStop(@Nullable OffsetRule rule) {
    return with(
        copy -> {
          copy.stop = rule;
          copy.bounded = false;
        });
  }

  /** The cursor to move at each completed checkpoint. An {@link OffsetRule} never moves one. */
  public SourceSettings withCursor(@Nullable String name) {
    if (name != null && warehouse.isAttached()) {
      throw Refusals.of("keep cursor '" + name + "'");
    }
    return with(copy -> copy.cursor = name);
  }

  public SourceSettings withTrimPolicy(TrimPolicy policy) {
    return with(copy -> copy.trimPolicy = policy);
  }

  /** How often a source with no stop looks for new streams and partitions; zero for never. */
  public SourceSettings withDiscoveryInterval(Duration interval) {
    return with(copy -> copy.discoveryInterval = interval);
  }

  /**
   * Lets the source pass over what cannot match. The filter is applied to every stream, so its
   * field ids must mean the same in all.
   */
  public SourceSettings withFilter(Filter pruning) {
    return with(copy -> copy.filter = pruning);
  }

  /** Each reader ends once it has emitted this many elements. */
  public SourceSettings withLimit(long elements) {
    return with(copy -> copy.limit = elements);
  }

  public SourceSettings withSplitting(Splitting how) {
    return with(copy -> copy.splitting = how);
  }

  /** About the most that a reader is handed at once in batch mode. */
  public SourceSettings withSplitBytes(long bytes) {
    return with(copy -> copy.splitBytes = bytes);
  }

  private SourceSettings with(Consumer<SourceSettings> change) {
    SourceSettings copy = new SourceSettings(warehouse, streams);
    copy.planned = planned;
    copy.partitions = partitions;
    copy.start = start;
    copy.stop = stop;
    copy.bounded = bounded;
    copy.cursor = cursor;
    copy.trimPolicy = trimPolicy;
    copy.discoveryInterval = discoveryInterval;
    copy.filter = filter;
    copy.limit = limit;
    copy.splitting = splitting;
    copy.splitBytes = splitBytes;
    change.accept(copy);
    return copy;
  }

  public WarehouseConfig warehouse() {
    return warehouse;
  }

  public StreamSelection streams() {
    return streams;
  }

  public PlannedStreams planned() {
    return planned;
  }

  public OffsetRule start() {
    return start;
  }

  public @Nullable OffsetRule stop() {
    return stop;
  }

  public boolean isBounded() {
    return bounded;
  }

  public @Nullable String cursor() {
    return cursor;
  }

  public TrimPolicy trimPolicy() {
    return trimPolicy;
  }

  public Duration discoveryInterval() {
    return discoveryInterval;
  }

  public Filter filter() {
    return filter;
  }

  public long limit() {
    return limit;
  }

  public Splitting splitting() {
    return splitting;
  }

  public long splitBytes() {
    return splitBytes;
  }

  /** Whether streams and partitions that appear later are read too. */
  public boolean discovers() {
    return stop == null && !discoveryInterval.isZero() && partitions.isEmpty();
  }

  /** Whether the user asked for this stream by name, and so cannot do without it. */
  public boolean names(StreamId stream) {
    return streams instanceof StreamSelection.Named && streams.includes(stream);
  }

  /** The partitions of the stream that the user asked for by number. Empty stands for all. */
  public Set<Integer> partitionsOf(StreamId stream) {
    return partitions.getOrDefault(stream, Set.of());
  }
}
