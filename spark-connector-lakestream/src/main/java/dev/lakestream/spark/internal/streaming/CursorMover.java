package dev.lakestream.spark.internal.streaming;

import dev.lakestream.internal.log.Cursors;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.store.Storage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Publishes a query's position under a cursor's name, writing only what has moved. */
final class CursorMover {
  private final String name;
  private final Map<LogRef, Long> stored = new ConcurrentHashMap<>();

  CursorMover(String name) {
    this.name = name;
  }

  void moveToStartOf(Storage storage, List<LogSlice> unread) {
    storage.inParallel(
        unread.stream()
            .filter(slice -> stored.getOrDefault(slice.log(), -1L) != slice.from())
            .toList(),
        slice -> {
          new Cursors(storage, slice.log()).store(name, slice.from());
          stored.put(slice.log(), slice.from());
          return slice;
        });
  }
}
