package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.plan.ScanPlanner;
import dev.lakestream.internal.read.plan.ScanPlanner.Piece;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/**
 * Sizes tasks as Spark does for files: enough to use every core, and none too large. Each call adds
 * the slices of one stream, none of them empty.
 */
public final class TaskPlanner {
  // Less than this is not worth a task of its own.
  private static final long LEAST_TASK_BYTES = 1 << 20;

  private final Storage storage;
  private final ReadOptions options;
  private final SparkSession spark = SparkSession.active();
  private final long mostBytes = spark.sessionState().conf().filesMaxPartitionBytes();
  private final long leastBytes = Math.min(LEAST_TASK_BYTES, mostBytes);
  // Each holds all of a stream's pieces until they are packed.
  private final List<ScanTask> unpacked = new ArrayList<>();

  public TaskPlanner(Storage storage, ReadOptions options) {
    this.storage = storage;
    this.options = options;
  }

  /** Lets a partition be read by several tasks. */
  void addCut(List<LogSlice> slices) {
    // Cut finely first, so that one pass over the index gives both the total and the pieces.
    add(slices, ScanPlanner.cut(storage, slices, leastBytes));
  }

  /** Keeps each slice in one task, unless the options ask for more tasks. */
  public void addWhole(List<LogSlice> slices) {
    Map<Integer, Long> bytes =
        ScanPlanner.cut(storage, slices, Long.MAX_VALUE).stream()
            .collect(Collectors.toMap(Piece::partition, Piece::bytes));
    // Not the planner's own pieces: records that a filter rules out still replace earlier ones.
    add(
        slices,
        slices.stream()
            .filter(slice -> bytes.containsKey(slice.partition()))
            .map(slice -> piece(slice, bytes.getOrDefault(slice.partition(), 0L)))
            .toList());
  }

  /** Makes one task of them, with no look at the index. */
  void addAsOne(List<LogSlice> slices) {
    add(slices, slices.stream().map(slice -> piece(slice, 0)).toList());
  }

  public List<ScanTask> finish() {
    long total = unpacked.stream().mapToLong(ScanTask::bytes).sum();
    long perCore = total / spark.sparkContext().defaultParallelism();
    long target = Math.max(leastBytes, Math.min(mostBytes, perCore));
    List<ScanTask> packed = new ArrayList<>();
    for (ScanTask all : unpacked) {
      for (List<Piece> pieces : ScanPlanner.pack(all.pieces(), target)) {
        packed.add(new ScanTask(all.stream(), all.filter(), joined(pieces)));
      }
    }
    return splitAsAsked(packed);
  }

  private List<ScanTask> splitAsAsked(List<ScanTask> tasks) {
    long[] offsets = tasks.stream().mapToLong(ScanTask::offsets).toArray();
    long most = options.mostOffsetsPerTask();
    long[] parts = Arrays.stream(offsets).map(count -> (count - 1) / most + 1).toArray();
    PriorityQueue<Integer> largest =
        new PriorityQueue<>(Comparator.comparingDouble(i -> -(double) offsets[i] / parts[i]));
    IntStream.range(0, parts.length).forEach(largest::add);
    long wanted = Math.min(options.leastTasks(), Arrays.stream(offsets).sum());
    for (long count = Arrays.stream(parts).sum(); count < wanted; count++) {
      int task = largest.remove();
      parts[task]++;
      largest.add(task);
    }
    return IntStream.range(0, parts.length)
        .mapToObj(i -> tasks.get(i).split(parts[i]))
        .flatMap(List::stream)
        .toList();
  }

  private void add(List<LogSlice> slices, List<Piece> pieces) {
    if (!pieces.isEmpty()) {
      unpacked.add(new ScanTask(slices.get(0).stream(), slices.get(0).filter(), pieces));
    }
  }

  private static Piece piece(LogSlice slice, long bytes) {
    return new Piece(slice.partition(), slice.from(), slice.until(), bytes);
  }

  private static List<Piece> joined(List<Piece> pieces) {
    List<Piece> joined = new ArrayList<>();
    for (Piece next : pieces) {
      Piece last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null && last.partition() == next.partition() && last.until() == next.from()) {
        joined.set(
            joined.size() - 1,
            new Piece(last.partition(), last.from(), next.until(), last.bytes() + next.bytes()));
      } else {
        joined.add(next);
      }
    }
    return joined;
  }
}
