package dev.lakestream.internal.read;

import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Storage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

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
   * Cuts each slice into pieces of about {@code targetBytes}, in order, that together cover it. An
   * empty slice gives none.
   */
  public static List<Piece> cut(Storage storage, List<LogSlice> slices, long targetBytes) {
    return storage.inParallel(slices, slice -> cut(storage, slice, targetBytes)).stream()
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
    long from = slice.from();
    long bytes = 0;
    Iterator<IndexRecord> records =
        new LogIndex(storage, slice.log()).records(slice.from(), slice.until()).iterator();
    while (records.hasNext()) {
      IndexRecord record = records.next();
      long until = Math.min(record.endOffset(), slice.until());
      long wanted = until - Math.max(record.baseOffset(), slice.from());
      bytes +=
          (long) Math.ceil((double) storedBytes(record) * wanted / record.value().recordCount());
      if (bytes >= targetBytes || until == slice.until()) {
        pieces.add(new Piece(slice.partition(), from, until, bytes));
        from = until;
        bytes = 0;
      }
    }
    return pieces;
  }

  private static long storedBytes(IndexRecord record) {
    CompactedExtras compacted = record.compacted();
    return compacted == null
        ? record.value().payloadBytes()
        : compacted.range().files().stream().mapToLong(ParquetObject::size).sum();
  }
}
