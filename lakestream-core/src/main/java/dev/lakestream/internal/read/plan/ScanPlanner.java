package dev.lakestream.internal.read.plan;

import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.Storage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Cuts bounded slices into tasks of about equal work, whatever the partition count. */
public final class ScanPlanner {
  private ScanPlanner() {}

  /**
   * A piece of a slice.
   *
   * @param bytes about how much of it is stored
   */
  public record Piece(int partition, long from, long until, long bytes) implements Serializable {}

  /**
   * Cuts each slice into pieces of about {@code targetBytes}, in order, between index records and
   * between the row groups of a compacted file. Together they cover all that the index does not
   * show its filter to rule out.
   */
  public static List<Piece> cut(Storage storage, List<LogSlice> slices, long targetBytes) {
    return storage
        .inParallel(
            slices.stream().filter(LogSlice::mayMatch).toList(),
            slice -> cut(storage, slice, targetBytes))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Groups neighbouring pieces, which often share WAL objects, into tasks of about {@code
   * targetBytes}.
   */
  public static List<List<Piece>> pack(List<Piece> pieces, long targetBytes) {
    List<List<Piece>> tasks = new ArrayList<>();
    long taskBytes = 0;
    for (Piece piece : pieces) {
      if (tasks.isEmpty() || taskBytes + piece.bytes() / 2 > targetBytes) {
        tasks.add(new ArrayList<>());
        taskBytes = 0;
      }
      tasks.get(tasks.size() - 1).add(piece);
      taskBytes += piece.bytes();
    }
    return tasks;
  }

  private static List<Piece> cut(Storage storage, LogSlice slice, long targetBytes) {
    List<Piece> pieces = new ArrayList<>();
    long trimmed = storage.retrying(() -> TrimMarks.fetchEnforced(storage, slice.log()));
    long from = Math.max(slice.from(), Math.min(trimmed, slice.until()));
    if (from > slice.from()) {
      // The index may have nothing there. The scan of this piece fails or skips, as it was told to.
      pieces.add(new Piece(slice.partition(), slice.from(), from, 0));
    }
    Iterator<IndexRecord> records =
        new LogIndex(storage, slice.log()).records(from, slice.until()).iterator();
    while (records.hasNext()) {
      IndexRecord record = records.next();
      for (long end : cutsIn(record)) {
        long until = Math.min(end, slice.until());
        if (from < until && slice.between(from, until).mayMatch(record)) {
          double share = (double) (until - from) / record.value().recordCount();
          long bytes = (long) Math.ceil(record.storedBytes() * share);
          add(pieces, new Piece(slice.partition(), from, until, bytes), targetBytes);
        }
        from = Math.max(from, until);
      }
    }
    return pieces;
  }

  /** A piece may span what is ruled out: its scan passes over that again. */
  private static void add(List<Piece> pieces, Piece next, long targetBytes) {
    Piece last = pieces.isEmpty() ? null : pieces.get(pieces.size() - 1);
    if (last == null || last.bytes() >= targetBytes) {
      pieces.add(next);
    } else {
      pieces.set(
          pieces.size() - 1,
          new Piece(next.partition(), last.from(), next.until(), last.bytes() + next.bytes()));
    }
  }

  private static List<Long> cutsIn(IndexRecord record) {
    CompactedExtras compacted = record.compacted();
    List<Long> inside = compacted == null ? List.of() : compacted.range().rowGroupCuts();
    return Stream.concat(inside.stream(), Stream.of(record.endOffset())).toList();
  }
}
