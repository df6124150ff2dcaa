package dev.lakestream.internal.parquet;

import dev.lakestream.internal.store.Futures;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Some column chunks of a row group, on their way from the store. */
final class RowGroupBytes {
  private final NavigableMap<Long, FutureTask<ByteBuffer>> requestsByStart = new TreeMap<>();
  private final Map<ColumnPath, ColumnChunkMetaData> chunksByPath = new HashMap<>();

  /** Starts one request for each run of adjacent chunks. */
  RowGroupBytes(FileTail tail, List<ColumnChunkMetaData> chunks, Executor readAhead) {
    chunks.forEach(chunk -> chunksByPath.put(chunk.getPath(), chunk));
    for (int from = 0, until = 1; until <= chunks.size(); until++) {
      ColumnChunkMetaData last = chunks.get(until - 1);
      if (until == chunks.size()
          || chunks.get(until).getStartingPos() != last.getStartingPos() + last.getTotalSize()) {
        List<ColumnChunkMetaData> run = chunks.subList(from, until);
        requestsByStart.put(run.get(0).getStartingPos(), start(() -> tail.fetch(run), readAhead));
        from = until;
      }
    }
  }

  /** Offers a request to the executor. */
  static <T> FutureTask<T> start(Callable<T> request, Executor readAhead) {
    FutureTask<T> task = new FutureTask<>(request);
    try {
      readAhead.execute(task);
    } catch (RejectedExecutionException ignored) {
      // The reader's own thread makes the requests that nobody has started.
    }
    return task;
  }

  static <T> T await(FutureTask<T> request) {
    // Does nothing to a request that has started, and saves waiting for a busy executor.
    request.run();
    try {
      return Futures.await(request);
    } catch (IllegalStateException e) {
      // Running out of memory is no damage to the file.
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  /** Waits for a column's chunk. */
  ChunkPages pages(ColumnDescriptor column) {
    ColumnChunkMetaData chunk = chunksByPath.get(ColumnPath.get(column.getPath()));
    if (chunk == null) {
      throw Damage.of("a row group lacks column " + String.join(".", column.getPath()));
    }
    Map.Entry<Long, FutureTask<ByteBuffer>> request =
        Objects.requireNonNull(requestsByStart.floorEntry(chunk.getStartingPos()));
    int start = (int) (chunk.getStartingPos() - request.getKey());
    return new ChunkPages(
        column, chunk, await(request.getValue()).slice(start, (int) chunk.getTotalSize()));
  }

  /** Drops the requests that have not started. */
  void cancel() {
    requestsByStart.values().forEach(request -> request.cancel(false));
  }
}
