package dev.lakestream.flink.internal.source.enumerator;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.source.OffsetRule;
import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes one split of each partition that the source should read, and never a second. */
final class SplitFinder {
  private final SourceSettings settings;
  private final Reading<?, ?> reading;
  private final Warehouse warehouse;
  private final Storage storage;
  // Dropped streams stay, so that a stale listing cannot make one look new.
  private final Map<StreamRef, Set<Integer>> known = new ConcurrentHashMap<>();

  SplitFinder(SourceSettings settings, Reading<?, ?> reading, Warehouse warehouse) {
    this.settings = settings;
    this.reading = reading;
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
  }

  /** The splits of a job with no state. */
  List<PartitionSplit> findFirst() {
    List<StreamDescriptor> streams = loadChecked();
    if (streams.isEmpty() && !settings.discovers()) {
      throw NOT_FOUND.error(
          "No stream matches the pattern '%s', and this read will not look again. Give a pattern that matches a whole name, as namespace.stream.",
          settings.streams());
    }
    return streams.stream()
        .flatMap(stream -> split(stream, wantedLogs(stream), settings.start()).stream())
        .toList();
  }

  /** Takes over restored state, and gives the splits that it lacks. */
  List<PartitionSplit> findMissingFrom(Map<StreamRef, Set<Integer>> restored) {
    restored.forEach(this::checkStillRead);
    restored.forEach(
        (stream, partitions) ->
            known
                .computeIfAbsent(stream, unused -> ConcurrentHashMap.newKeySet())
                .addAll(partitions));
    return findNewIn(
        loadChecked().stream()
            .filter(stream -> settings.stop() == null || isAskedForAnew(stream))
            .toList());
  }

  /** The splits of streams and partitions that have appeared. Safe from any thread. */
  List<PartitionSplit> findNew() {
    List<StreamDescriptor> streams = load();
    streams.stream().filter(stream -> !known.containsKey(stream.ref())).forEach(this::check);
    return findNewIn(streams);
  }

  /** Notes that the splits are dealt with, and returns those that were not already. */
  List<PartitionSplit> claim(List<PartitionSplit> splits) {
    List<PartitionSplit> claimed = new ArrayList<>();
    for (PartitionSplit split : splits) {
      if (known
          .computeIfAbsent(split.stream(), unused -> ConcurrentHashMap.newKeySet())
          .add(split.log().partition())) {
        claimed.add(split);
      }
    }
    return claimed;
  }

  Map<StreamRef, Set<Integer>> snapshot() {
    return known.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, stream -> Set.copyOf(stream.getValue())));
  }

  private boolean isAskedForAnew(StreamDescriptor stream) {
    return settings.names(stream.id())
        && (!known.containsKey(stream.ref()) || !settings.partitionsOf(stream.id()).isEmpty());
  }

  private List<PartitionSplit> findNewIn(List<StreamDescriptor> streams) {
    List<PartitionSplit> splits = new ArrayList<>();
    for (StreamDescriptor stream : streams) {
      Set<Integer> seen = known.getOrDefault(stream.ref(), Set.of());
      List<LogRef> logs =
          wantedLogs(stream).stream().filter(log -> !seen.contains(log.partition())).toList();
      // Whatever was trimmed from a partition that was added meanwhile is lost to this job.
      boolean added = !seen.isEmpty() && settings.partitionsOf(stream.id()).isEmpty();
      split(stream, logs, new OffsetRule.Earliest())
          .forEach(
              found ->
                  splits.add(
                      added
                          ? new PartitionSplit(found.log(), found.incarnation(), 0, found.until())
                          : found));
    }
    return splits;
  }

  private List<PartitionSplit> split(StreamDescriptor stream, List<LogRef> logs, OffsetRule start) {
    OffsetRule stop = settings.stop();
    List<Long> starts = start.resolve(storage, stream, logs);
    List<Long> stops =
        stop == null
            ? Collections.nCopies(logs.size(), LogIndex.UNBOUNDED)
            : stop.resolve(storage, stream, logs);
    return IntStream.range(0, logs.size())
        .mapToObj(
            i -> new PartitionSplit(logs.get(i), stream.incarnation(), starts.get(i), stops.get(i)))
        .toList();
  }

  private List<LogRef> wantedLogs(StreamDescriptor stream) {
    Set<Integer> only = settings.partitionsOf(stream.id());
    return only.isEmpty() ? stream.logs() : only.stream().sorted().map(stream::log).toList();
  }

  private List<StreamDescriptor> load() {
    Streams streams = warehouse.streams();
    if (!(settings.streams() instanceof StreamSelection.Named named)) {
      return storage.retrying(() -> settings.streams().resolve(streams));
    }
    // Only a pattern moves on to the successor of a dropped stream.
    Map<StreamId, StreamRef> pinned = new HashMap<>();
    known.keySet().forEach(stream -> pinned.put(stream.id(), stream));
    settings.planned().refs().forEach(stream -> pinned.put(stream.id(), stream));
    return storage.retrying(
        () ->
            named.ids().stream()
                .map(
                    id ->
                        Optional.ofNullable(pinned.get(id))
                            .map(streams::load)
                            .orElseGet(() -> streams.load(id)))
                .toList());
  }

  private List<StreamDescriptor> loadChecked() {
    List<StreamDescriptor> streams = load();
    streams.forEach(this::check);
    return streams;
  }

  private void check(StreamDescriptor stream) {
    reading.forStream(settings.planned().view(stream));
    String cursor = settings.cursor();
    if (cursor != null) {
      // Refuses a bad name now, not at the first checkpoint.
      storage.retrying(() -> new Cursors(storage, stream.log(0)).find(cursor));
    }
  }

  private void checkStillRead(StreamRef stream, Set<Integer> partitions) {
    if (settings.names(stream.id())) {
      // Fails if it was dropped.
      storage.retrying(() -> warehouse.streams().load(stream));
    } else if (!settings.streams().includes(stream.id())
        && storage.retrying(() -> warehouse.streams().find(stream)).isPresent()) {
      throw INVALID.error(
          "The restored state holds offsets of stream %s, but the source now reads [%s]. Read that stream too, or start without the source's old state.",
          stream.id(), settings.streams());
    }
    Set<Integer> only = settings.partitionsOf(stream.id());
    if (!only.isEmpty() && !only.containsAll(partitions)) {
      throw INVALID.error(
          "The restored state holds offsets of partitions %s of stream %s, but the source now reads only %s. Read them all, or start without the source's old state.",
          new TreeSet<>(partitions), stream.id(), new TreeSet<>(only));
    }
  }
}
