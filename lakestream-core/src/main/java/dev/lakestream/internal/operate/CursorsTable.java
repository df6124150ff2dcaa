package dev.lakestream.internal.operate;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Where each cursor stands, and how far that is from the end. */
final class CursorsTable {
  private record Position(String cursor, int partition, long next, long first, long end) {}

  static final SystemTable TABLE =
      SystemTable.of(
          "cursors",
          "One row for each cursor in each partition where it has a position.",
          false,
          new Layout<Position>()
              .text("cursor_name", "The cursor's name.", Position::cursor)
              .partition(Position::partition)
              .number("next_offset", "The offset that its reader reads next.", Position::next)
              .number("end_offset", "The offset that the next record will get.", Position::end)
              .number(
                  "offset_lag",
                  "The offsets between the two. Void ones count, though they hold no record.",
                  row -> Math.max(0, row.end() - row.next()))
              .flag(
                  "is_trimmed",
                  "Whether records that it has not read have been trimmed.",
                  row -> row.next() < row.first()),
          CursorsTable::rows);

  private CursorsTable() {}

  private static Iterator<Position> rows(Warehouse warehouse, StreamDescriptor stream) {
    Storage storage = warehouse.storage();
    return storage
        .inParallel(stream.logs(), log -> storage.retrying(() -> positionsIn(storage, log)))
        .stream()
        .flatMap(List::stream)
        .sorted(Comparator.comparing(Position::cursor))
        .iterator();
  }

  private static List<Position> positionsIn(Storage storage, LogRef log) {
    // Before the end is fetched, so that no cursor seems to be past it.
    Map<String, Long> cursors = new Cursors(storage, log).fetchAll();
    if (cursors.isEmpty()) {
      return List.of();
    }
    long first = TrimMarks.fetch(storage, log);
    long end = new LogIndex(storage, log).fetchEndOffset();
    return cursors.entrySet().stream()
        .map(at -> new Position(at.getKey(), log.partition(), at.getValue(), first, end))
        .toList();
  }
}
