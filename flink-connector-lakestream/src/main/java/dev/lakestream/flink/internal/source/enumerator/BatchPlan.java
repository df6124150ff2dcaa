package dev.lakestream.flink.internal.source.enumerator;

import dev.lakestream.flink.internal.source.OffsetRule;
import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.plan.ScanPlanner;
import dev.lakestream.internal.read.plan.ScanPlanner.Piece;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Cuts bounded splits into tasks of about equal size. A task is what a reader gets per request. */
public final class BatchPlan {
  // Less than this is not worth a request of its own.
  private static final long LEAST_TASK_BYTES = 1 << 20;
  // So that a fast reader can take over from a slow one.
  private static final int TASKS_PER_READER = 2;

  private final SourceSettings settings;
  private final long leastBytes;
  private final List<StreamPieces> streams = new ArrayList<>();

  private record StreamPieces(StreamDescriptor stream, List<Piece> pieces) {}

  BatchPlan(SourceSettings settings, Warehouse warehouse, List<PartitionSplit> splits) {
    this.settings = settings;
    this.leastBytes = Math.min(LEAST_TASK_BYTES, settings.splitBytes());
    Storage storage = warehouse.storage();
    PartitionSplit.byStream(splits.stream().filter(split -> split.offset() < split.until()))
        .forEach(
            (ref, ofStream) -> {
              StreamDescriptor stream = storage.retrying(() -> warehouse.streams().load(ref));
              streams.add(new StreamPieces(stream, cut(storage, stream, ofStream)));
            });
  }

  /** How many readers a read that began now could keep busy with this much each. */
  public static int countTasks(
      SourceSettings settings, Reading<?, ?> reading, Warehouse warehouse, long bytesPerTask) {
    List<PartitionSplit> splits = new SplitFinder(settings, reading, warehouse).findFirst();
    return new BatchPlan(settings, warehouse, splits)
        .tasksOf(Math.min(bytesPerTask, settings.splitBytes()))
        .size();
  }

  List<List<PartitionSplit>> tasksFor(int readers) {
    long total =
        streams.stream().flatMap(each -> each.pieces().stream()).mapToLong(Piece::bytes).sum();
    long share = total / ((long) readers * TASKS_PER_READER);
    return tasksOf(Math.max(leastBytes, Math.min(settings.splitBytes(), share)));
  }

  private List<List<PartitionSplit>> tasksOf(long bytes) {
    List<List<PartitionSplit>> tasks = new ArrayList<>();
    for (StreamPieces each : streams) {
      ScanPlanner.pack(each.pieces(), bytes)
          .forEach(task -> tasks.add(joined(each.stream(), task)));
    }
    return tasks;
  }

  private List<Piece> cut(Storage storage, StreamDescriptor stream, List<PartitionSplit> splits) {
    List<Long> earliest =
        new OffsetRule.Earliest()
            .resolve(storage, stream, splits.stream().map(PartitionSplit::log).toList());
    List<Piece> pieces = new ArrayList<>();
    List<LogSlice> slices = new ArrayList<>();
    for (int i = 0; i < splits.size(); i++) {
      PartitionSplit split = splits.get(i);
      int partition = split.log().partition();
      long from = Math.max(split.offset(), Math.min(earliest.get(i), split.until()));
      if (from > split.offset()) {
        // The index may have forgotten trimmed offsets. The reader fails on them, or counts them.
        pieces.add(new Piece(partition, split.offset(), from, 0));
      }
      slices.add(new LogSlice(stream, partition, from, split.until()).where(settings.filter()));
    }
    pieces.addAll(ScanPlanner.cut(storage, slices, leastBytes));
    return settings.splitting() == SourceSettings.Splitting.BY_SIZE
        ? pieces
        : whole(splits, pieces);
  }

  private static List<Piece> whole(List<PartitionSplit> splits, List<Piece> pieces) {
    Map<Integer, Long> bytes =
        pieces.stream().collect(Collectors.toMap(Piece::partition, Piece::bytes, Long::sum));
    List<Piece> whole = new ArrayList<>();
    for (PartitionSplit split : splits) {
      Long size = bytes.get(split.log().partition());
      if (size != null) {
        whole.add(new Piece(split.log().partition(), split.offset(), split.until(), size));
      }
    }
    return whole;
  }

  private static List<PartitionSplit> joined(StreamDescriptor stream, List<Piece> task) {
    Deque<PartitionSplit> splits = new ArrayDeque<>();
    for (Piece piece : task) {
      LogRef log = stream.log(piece.partition());
      PartitionSplit last = splits.peekLast();
      boolean continues = last != null && last.log().equals(log) && last.until() == piece.from();
      long from = continues ? splits.removeLast().offset() : piece.from();
      splits.add(new PartitionSplit(log, stream.incarnation(), from, piece.until()));
    }
    return List.copyOf(splits);
  }
}
