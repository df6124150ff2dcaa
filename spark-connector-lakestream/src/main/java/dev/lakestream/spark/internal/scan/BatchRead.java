package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.plan.Backlog;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.plan.RowCounts;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;

/** A batch read, with its offsets fixed and its tasks planned. */
public final class BatchRead implements Batch {
  // Up to this limit, reading on from the start beats going through the index to cut tasks.
  private static final long SMALL_LIMIT = 100_000;

  private final Read read;
  private final Pushdown pushdown;
  private final List<StreamId> streams;
  private final List<ScanTask> tasks;
  private final long countedRows;
  private final long prunedOffsets;

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  public BatchRead(Read read, Pushdown pushdown, QueryScope query) {
    this.read = read;
    this.pushdown = pushdown;
    try (Warehouse warehouse = Warehouse.openLingering(read.config())) {
      Storage storage = warehouse.storage();
      List<Selection> selections = query.select(read, warehouse.streams());
      if (selections.isEmpty()) {
        throw NOT_FOUND.error(
            "Option %s matches no stream. Streams are named like shop.orders; check the option and the warehouse.",
            read.subject());
      }
      read.options().checkForBatch(selections);
      TaskPlanner planner = new TaskPlanner(storage, read.options());
      long counted = 0;
      long wanted = 0;
      for (Selection selection : selections) {
        Extent extent = query.extent(read, storage, selection.stream());
        List<LogSlice> slices = findSlices(storage, extent.narrow(selection), extent);
        if (pushdown.counts() > 0) {
          RowCounts.Count count = read.projection().counter().orElseThrow().count(storage, slices);
          counted += count.rows();
          slices = count.uncounted();
        }
        wanted += Backlog.offsets(slices);
        add(planner, slices);
      }
      this.streams = selections.stream().map(selection -> selection.stream().id()).toList();
      this.tasks = planner.finish();
      this.countedRows = counted;
      this.prunedOffsets = wanted - offsetCount();
    }
  }

  private List<LogSlice> findSlices(Storage storage, Selection selection, Extent extent) {
    ReadOptions options = read.options();
    StreamDescriptor stream = selection.stream();
    Map<Integer, Long> starts =
        options.start().orElse(new Bound.Edge(Bound.EARLIEST)).find(storage, selection, extent);
    Map<Integer, Long> ends = options.end().find(storage, selection, extent);
    Long asOf = options.asOfMillis();
    List<Long> endsThen = asOf == null ? extent.latest() : Offsets.asOf(storage, stream, asOf);
    Filter filter = Filters.of(pushdown.predicates(), read.projection(), stream.id());
    List<LogSlice> slices = new ArrayList<>();
    for (int partition : selection.partitions()) {
      long from = requireNonNull(starts.get(partition));
      long end = Math.min(extent.latest().get(partition), endsThen.get(partition));
      long until = Math.min(end, requireNonNull(ends.get(partition)));
      if (from < until) {
        slices.add(new LogSlice(stream, partition, from, until, filter));
      }
    }
    return slices;
  }

  private void add(TaskPlanner planner, List<LogSlice> slices) {
    if (read.projection().needsWholePartitions()) {
      read.options().refuseTaskCuts("the latest rows of a table with a primary key");
      planner.addWhole(slices);
    } else if (pushdown.limit() <= SMALL_LIMIT) {
      planner.addAsOne(slices);
    } else {
      planner.addCut(slices);
    }
  }

  @Override
  public InputPartition[] planInputPartitions() {
    // Even for 0: Spark sums the counts, and the sum of no rows is null.
    Stream<InputPartition> counted =
        pushdown.counts() > 0 ? Stream.of(new CountReader.Counted(countedRows)) : Stream.empty();
    return Stream.concat(counted, tasks.stream()).toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    TaskReaderFactory rows =
        new TaskReaderFactory(
            read.config(), pushdown.projection(), read.options().trimPolicy(), pushdown.limit());
    return pushdown.counts() > 0 ? new CountReader.Factory(rows, pushdown.counts()) : rows;
  }

  /**
   * The row count is that of the offsets, which void records, dead letters and replaced keys only
   * lower. Stored bytes are compressed, and a type's default size can be far too small, so the
   * larger of the two is what keeps a big stream from being broadcast.
   */
  public Statistics statistics() {
    long rows =
        pushdown.counts() > 0
            ? tasks.size() + 1
            : tasks.stream().mapToLong(task -> Math.min(task.offsets(), pushdown.limit())).sum();
    long stored = pushdown.counts() > 0 ? 0 : tasks.stream().mapToLong(ScanTask::bytes).sum();
    return new Estimate(
        OptionalLong.of(Math.max(stored, rows * pushdown.schema().defaultSize())),
        OptionalLong.of(rows));
  }

  public CustomTaskMetric[] planningMetrics() {
    return ScanMetrics.ofPlanning(prunedOffsets);
  }

  @Override
  public String toString() {
    return "Lakestream %s, offsets: %d, tasks: %d".formatted(streams, offsetCount(), tasks.size())
        + (pushdown.predicates().isEmpty() ? "" : ", PushedFilters: " + pushdown.predicates())
        + (pushdown.limit() == Pushdown.NO_LIMIT ? "" : ", PushedLimit: " + pushdown.limit())
        + (pushdown.counts() == 0 ? "" : ", counted from the index: " + countedRows);
  }

  /** Two that read the same are equal, which lets Spark reuse their exchanges. */
  @Override
  public boolean equals(Object other) {
    return other instanceof BatchRead that
        && tasks.equals(that.tasks)
        && countedRows == that.countedRows
        && createReaderFactory().equals(that.createReaderFactory());
  }

  @Override
  public int hashCode() {
    return tasks.hashCode();
  }

  private long offsetCount() {
    return tasks.stream().mapToLong(ScanTask::offsets).sum();
  }
}
