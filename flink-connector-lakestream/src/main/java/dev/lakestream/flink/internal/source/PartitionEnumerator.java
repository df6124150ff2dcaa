package dev.lakestream.flink.internal.source;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.Offsets;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a split of each partition, and deals the splits to the readers in turn. */
final class PartitionEnumerator implements SplitEnumerator<PartitionSplit, EnumeratorState> {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionEnumerator.class);

  private final SourceSettings settings;
  private final SplitEnumeratorContext<PartitionSplit> context;
  private final Map<StreamRef, Integer> partitionCounts;
  private final Map<Integer, List<PartitionSplit>> unassigned = new TreeMap<>();
  private int dealt;
  private @Nullable Warehouse warehouse;

  /** Tells a reader that it has all the splits that there are for it now. */
  record SplitsDealt() implements SourceEvent {}

  private record Found(StreamDescriptor stream, List<Long> earliest) {}

  PartitionEnumerator(
      SourceSettings settings,
      SplitEnumeratorContext<PartitionSplit> context,
      EnumeratorState state) {
    this.settings = settings;
    this.context = context;
    this.partitionCounts = new HashMap<>(state.partitionCounts());
    int splits = partitionCounts.values().stream().mapToInt(Integer::intValue).sum();
    this.dealt = splits - state.unassigned().size();
    state.unassigned().forEach(this::deal);
  }

  /**
   * Blocks the coordinator's thread on purpose. Checkpoints queue behind it, so none can complete
   * while "latest" is still a word, to be resolved again, further on, after a restore.
   */
  @Override
  public void start() {
    try {
      warehouse = Warehouse.open(settings.warehouse());
      start(warehouse);
    } catch (LakestreamException e) {
      // No restart makes a missing stream or offset appear.
      throw e.kind() == LakestreamException.Kind.UNAVAILABLE ? e : new SuppressRestartsException(e);
    }
  }

  private void start(Warehouse opened) {
    partitionCounts.keySet().forEach(restored -> settings.load(opened, restored));
    for (StreamId id : settings.streams()) {
      StreamDescriptor stream = settings.load(opened, id);
      if (!partitionCounts.containsKey(stream.ref())) {
        dealFirstSplits(opened.storage(), stream);
      }
    }
    long interval = settings.discoveryInterval().toMillis();
    if (settings.stop() == null && interval > 0) {
      List<StreamRef> streams = List.copyOf(partitionCounts.keySet());
      // Before any reader can be told that it has no split, since a restore may follow a long stop.
      dealNewPartitions(find(opened, streams));
      context.callAsync(() -> find(opened, streams), this::onDiscovery, interval, interval);
    }
  }

  private void dealFirstSplits(Storage storage, StreamDescriptor stream) {
    String cursor = settings.cursor();
    if (cursor != null) {
      // Refuses a bad name now, not at the first checkpoint.
      storage.retrying(() -> new Cursors(storage, stream.log(0)).find(cursor));
    }
    OffsetRule stop = settings.stop();
    List<Long> starts = settings.start().resolve(storage, stream);
    List<Long> stops =
        stop == null
            ? Collections.nCopies(starts.size(), LogIndex.UNBOUNDED)
            : stop.resolve(storage, stream);
    for (LogRef log : stream.logs()) {
      int partition = log.partition();
      deal(
          new PartitionSplit(
              log, stream.incarnation(), starts.get(partition), stops.get(partition)));
    }
    partitionCounts.put(stream.ref(), stream.partitionCount());
  }

  private List<Found> find(Warehouse opened, List<StreamRef> streams) {
    return streams.stream()
        .map(ref -> settings.load(opened, ref))
        .map(stream -> new Found(stream, Offsets.earliest(opened.storage(), stream)))
        .toList();
  }

  private void onDiscovery(List<Found> found, @Nullable Throwable failure) {
    if (failure == null) {
      dealNewPartitions(found);
      context.registeredReaders().keySet().forEach(this::assign);
    } else if (failure instanceof LakestreamException e
        && e.kind() == LakestreamException.Kind.UNAVAILABLE) {
      LOG.warn("Could not look for new partitions of {}; will try again", settings.streams(), e);
    } else {
      throw Futures.unwrap(failure);
    }
  }

  private void dealNewPartitions(List<Found> found) {
    for (Found each : found) {
      StreamDescriptor stream = each.stream();
      int known = requireNonNull(partitionCounts.get(stream.ref()));
      for (int partition = known; partition < stream.partitionCount(); partition++) {
        long first = each.earliest().get(partition);
        deal(
            new PartitionSplit(
                stream.log(partition), stream.incarnation(), first, LogIndex.UNBOUNDED));
      }
      partitionCounts.merge(stream.ref(), stream.partitionCount(), Math::max);
    }
  }

  private void deal(PartitionSplit split) {
    unassignedOf(dealt++ % context.currentParallelism()).add(split);
  }

  private List<PartitionSplit> unassignedOf(int reader) {
    return unassigned.computeIfAbsent(reader, key -> new ArrayList<>());
  }

  private void assign(int reader) {
    List<PartitionSplit> splits = unassigned.remove(reader);
    if (splits != null && !splits.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, splits)));
    }
  }

  @Override
  public void addReader(int reader) {
    assign(reader);
    if (settings.stop() == null) {
      context.sendEventToSourceReader(reader, new SplitsDealt());
    } else {
      context.signalNoMoreSplits(reader);
    }
  }

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    unassignedOf(reader).addAll(splits);
    if (context.registeredReaders().containsKey(reader)) {
      assign(reader);
    }
  }

  /** Readers never ask: their splits are sent when they register. */
  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(
        Map.copyOf(partitionCounts), unassigned.values().stream().flatMap(List::stream).toList());
  }

  @Override
  public void close() {
    if (warehouse != null) {
      warehouse.close();
    }
  }
}
