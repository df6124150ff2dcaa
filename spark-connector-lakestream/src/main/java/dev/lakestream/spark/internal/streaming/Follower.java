package dev.lakestream.spark.internal.streaming;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.spark.internal.scan.Bound;
import dev.lakestream.spark.internal.scan.Extent;
import dev.lakestream.spark.internal.scan.Read;
import dev.lakestream.spark.internal.scan.ScanTask;
import dev.lakestream.spark.internal.scan.Selection;
import dev.lakestream.spark.internal.scan.TaskPlanner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares a query's offsets with its streams as they are now, and deals with what was lost. */
final class Follower {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

  private final Read read;
  private final Storage storage;
  private final Streams streams;

  /**
   * What a query has yet to read.
   *
   * @param start its offsets, without the streams that are gone
   * @param slices one for each partition that it covers now, even if empty
   */
  record Unread(StreamOffset start, List<LogSlice> slices) {}

  Follower(Read read, Warehouse warehouse) {
    this.read = read;
    this.storage = warehouse.storage();
    this.streams = warehouse.streams();
  }

  StreamOffset find(Bound start) {
    List<Selection> selections = read.subject().select(streams);
    start.checkFits(selections);
    Map<StreamRef, Map<Integer, Long>> offsets = new HashMap<>();
    for (Selection selection : selections) {
      Extent extent = Extent.fetch(storage, selection.stream());
      offsets.put(selection.stream().ref(), start.find(storage, selection, extent));
    }
    return StreamOffset.EMPTY.with(offsets);
  }

  /** Each partition that the query covers, from 0 to its end. */
  List<LogSlice> fetchLogs() {
    List<LogSlice> logs = new ArrayList<>();
    for (Selection selection : read.subject().selectRemaining(streams)) {
      List<Long> latest = Offsets.latest(storage, selection.stream());
      for (int partition : selection.partitions()) {
        logs.add(new LogSlice(selection.stream(), partition, 0, latest.get(partition)));
      }
    }
    return logs;
  }

  /** A stream that the options no longer cover keeps its offsets, should they cover it again. */
  Unread unread(StreamOffset start, List<LogSlice> logs) {
    Set<StreamRef> present =
        logs.stream().map(log -> log.stream().ref()).collect(Collectors.toSet());
    StreamOffset kept = start;
    for (StreamRef stream : start.streams()) {
      if (read.subject().includes(stream.id())
          && !present.contains(stream)
          && read.subject().find(streams, stream).isEmpty()) {
        reportDropped(stream);
        kept = kept.without(stream);
      }
    }
    return new Unread(
        kept,
        logs.stream()
            .map(log -> from(start.offset(log.stream().ref(), log.partition()), log))
            .toList());
  }

  /** The slices without their trimmed offsets, which must not use up a batch's limit. */
  List<LogSlice> untrimmed(List<LogSlice> slices) {
    return storage.inParallel(
        slices,
        slice -> {
          long mark =
              slice.from() == slice.until()
                  ? 0
                  : storage.retrying(() -> TrimMarks.fetchEnforced(storage, slice.log()));
          return slice.between(
              Math.min(Math.max(slice.from(), mark), slice.until()), slice.until());
        });
  }

  /** Each partition stays in one task, in order, as it does in the Kafka source. */
  List<ScanTask> planTasks(StreamOffset start, StreamOffset end) {
    TaskPlanner planner = new TaskPlanner(storage, read.options());
    for (StreamRef ref : end.streams()) {
      SortedMap<Integer, Long> ends = new TreeMap<>(end.offsets(ref));
      ends.entrySet().removeIf(each -> each.getValue() <= start.offset(ref, each.getKey()));
      if (ends.isEmpty()) {
        continue;
      }
      StreamDescriptor stream = read.subject().find(streams, ref).orElse(null);
      if (stream == null) {
        reportDropped(ref);
        continue;
      }
      List<LogSlice> slices = new ArrayList<>();
      ends.forEach(
          (partition, until) ->
              slices.add(new LogSlice(stream, partition, start.offset(ref, partition), until)));
      planner.addWhole(slices);
    }
    return planner.finish();
  }

  private LogSlice from(long position, LogSlice log) {
    if (position <= log.until()) {
      return log.between(position, log.until());
    }
    long end = new LogIndex(storage, log.log()).fetchEndOffset(position);
    if (end >= position) {
      return log.between(position, position);
    }
    reportLoss(
        "The query has read %s up to offset %d, but it now ends at %d, as after a restore from a backup."
            .formatted(log.log(), position, end));
    return log.between(end, end);
  }

  private void reportDropped(StreamRef stream) {
    reportLoss(
        "Stream %s was dropped after this query began to read it, with any records that were still unread."
            .formatted(stream.id()));
  }

  private void reportLoss(String what) {
    if (read.options().failOnDataLoss()) {
      throw DATA_LOSS.error("%s Set option 'failOnDataLoss' to false to go on.", what);
    }
    LOG.warn("{} Going on, as option 'failOnDataLoss' is false.", what);
  }
}
