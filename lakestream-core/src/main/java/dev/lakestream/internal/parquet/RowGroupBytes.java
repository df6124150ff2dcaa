package dev.lakestream.internal.parquet;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.store.Waits;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;

/** Some column chunks of a row group, on their way from the store. */
final class RowGroupBytes {
  private final NavigableMap<Long, FutureTask<ByteBuffer>> requestsByStart = new TreeMap<>();

  /** Starts one request for each run of adjacent chunks. */
  RowGroupBytes(FileTail tail, List<ColumnChunkMetaData> chunks, Executor readAhead) {
    for (int from = 0, until = 1; until <= chunks.size(); until++) {
      ColumnChunkMetaData last = chunks.get(until - 1);
      if (until == chunks.size()
          || chunks.get(until).getStartingPos() != last.getStartingPos() + last.getTotalSize()) {
        List<ColumnChunkMetaData> run = chunks.subList(from, until);
        requestsByStart.put(run.get(0).getStartingPos(), new FutureTask<>(() -> tail.fetch(run)));
        from = until;
      }
    }
    try {
      requestsByStart.values().forEach(readAhead::execute);
    } catch (RejectedExecutionException ignored) {
      // The reader's own thread makes the requests that nobody has started.
    }
  }

  /** Waits for the chunks, and gives them as the parts of a file that has nothing else. */
  SeekableInputStream await(String uri) {
    // Does nothing to a request that has started, and saves waiting for a busy executor.
    requestsByStart.values().forEach(FutureTask::run);
    NavigableMap<Long, ByteBuffer> parts = new TreeMap<>();
    try {
      for (Map.Entry<Long, FutureTask<ByteBuffer>> request : requestsByStart.entrySet()) {
        parts.put(request.getKey(), Waits.get(request.getValue()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw UNAVAILABLE.error(e, "Interrupted while reading %s. Read it again.", uri);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) Objects.requireNonNull(e.getCause());
    }
    SparseFile file = new SparseFile(parts);
    return new DelegatingSeekableInputStream(file) {
      @Override
      public long getPos() {
        return file.position;
      }

      @Override
      public void seek(long position) {
        file.position = position;
      }
    };
  }

  /** Drops the requests that have not started. */
  void cancel() {
    requestsByStart.values().forEach(request -> request.cancel(false));
  }

  private static final class SparseFile extends InputStream {
    private final NavigableMap<Long, ByteBuffer> parts;
    private long position;

    SparseFile(NavigableMap<Long, ByteBuffer> parts) {
      this.parts = parts;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int start, int length) {
      Map.Entry<Long, ByteBuffer> part = parts.floorEntry(position);
      if (part == null || position - part.getKey() >= part.getValue().limit()) {
        return -1;
      }
      int index = (int) (position - part.getKey());
      int count = Math.min(length, part.getValue().limit() - index);
      part.getValue().get(index, target, start, count);
      position += count;
      return count;
    }
  }
}
