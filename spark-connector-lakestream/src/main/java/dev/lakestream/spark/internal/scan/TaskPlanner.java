package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanPlanner;
import dev.lakestream.internal.read.ScanPlanner.Piece;
import dev.lakestream.internal.store.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;

/** Sizes tasks as Spark does for files: enough to use every core, and none too large. */
final class TaskPlanner {
  // Less than this is not worth a task of its own.
  private static final long LEAST_TASK_BYTES = 1 << 20;

  private TaskPlanner() {}

  /** Each list of slices is of one stream. */
  static List<ScanTask> plan(Storage storage, List<List<LogSlice>> streams, SparkSession spark) {
    long most = spark.sessionState().conf().filesMaxPartitionBytes();
    long least = Math.min(LEAST_TASK_BYTES, most);
    // Cut finely first, so that one pass over the index gives both the total and the pieces.
    List<List<Piece>> pieces =
        streams.stream().map(slices -> ScanPlanner.cut(storage, slices, least)).toList();
    long total = pieces.stream().flatMap(List::stream).mapToLong(Piece::bytes).sum();
    long target =
        Math.max(least, Math.min(most, total / spark.sparkContext().defaultParallelism()));

    List<ScanTask> tasks = new ArrayList<>();
    for (int i = 0; i < streams.size(); i++) {
      for (List<Piece> packed : ScanPlanner.pack(pieces.get(i), target)) {
        tasks.add(new ScanTask(streams.get(i).get(0).stream(), joined(packed)));
      }
    }
    return tasks;
  }

  private static List<Piece> joined(List<Piece> neighbours) {
    Map<Integer, Piece> byPartition = new TreeMap<>();
    for (Piece piece : neighbours) {
      byPartition.merge(
          piece.partition(),
          piece,
          (a, b) -> new Piece(a.partition(), a.from(), b.until(), a.bytes() + b.bytes()));
    }
    return List.copyOf(byPartition.values());
  }
}
