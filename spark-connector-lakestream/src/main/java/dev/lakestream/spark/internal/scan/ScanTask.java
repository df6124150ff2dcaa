package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.plan.ScanPlanner.Piece;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** What one Spark task reads. */
public record ScanTask(StreamDescriptor stream, Filter filter, List<Piece> pieces)
    implements InputPartition {
  long offsets() {
    return pieces.stream().mapToLong(piece -> piece.until() - piece.from()).sum();
  }

  long bytes() {
    return pieces.stream().mapToLong(Piece::bytes).sum();
  }

  List<LogSlice> slices() {
    return pieces.stream()
        .map(piece -> new LogSlice(stream, piece.partition(), piece.from(), piece.until(), filter))
        .toList();
  }

  /** That many tasks, of equal numbers of offsets. There must be as many offsets. */
  List<ScanTask> split(long parts) {
    List<ScanTask> tasks = new ArrayList<>();
    List<Piece> taken = new ArrayList<>();
    long left = offsets();
    long room = left / parts;
    for (Piece piece : pieces) {
      double bytesPerOffset = (double) piece.bytes() / (piece.until() - piece.from());
      for (long from = piece.from(); from < piece.until(); ) {
        long size = Math.min(room, piece.until() - from);
        taken.add(
            new Piece(piece.partition(), from, from + size, Math.round(size * bytesPerOffset)));
        from += size;
        left -= size;
        room -= size;
        if (room == 0) {
          tasks.add(new ScanTask(stream, filter, List.copyOf(taken)));
          taken.clear();
          room = left / Math.max(1, parts - tasks.size());
        }
      }
    }
    return tasks;
  }
}
