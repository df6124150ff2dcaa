package dev.lakestream.internal.parquet;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of a range of offsets from one Parquet object. Columns match by field id at
 * every depth, and one that the file lacks is null. Not safe for use by several threads at once.
 */
public final class ParquetVectorReader implements AutoCloseable {
  private final ObjectStore objects;
  private final ParquetObject file;
  private final FutureTask<FileRead> opening;
  private @Nullable FileRead read;
  private boolean closed;
  private @Nullable LakestreamException failure;

  /**
   * Starts to fetch the footer, and then the rows with offsets in [fromOffset, untilOffset). Row
   * groups that cannot match the filter are left out. Only {@link #next} waits, or fails.
   */
  public ParquetVectorReader(
      ObjectStore objects,
      Executor readAhead,
      ParquetObject file,
      List<Column> wanted,
      long fromOffset,
      long untilOffset,
      Filter filter) {
    this.objects = objects;
    this.file = file;
    this.opening =
        RowGroupBytes.start(
            () ->
                new FileRead(
                    new FileTail(objects, file),
                    readAhead,
                    wanted,
                    fromOffset,
                    untilOffset,
                    filter),
            readAhead);
  }

  /** Reads all rows of a file, in its own order. */
  public static ParquetVectorReader ofAllRows(
      ObjectStore objects, Executor readAhead, ParquetObject file, List<Column> wanted) {
    return new ParquetVectorReader(
        objects, readAhead, file, wanted, FileRead.EVERY_ROW, Long.MAX_VALUE, Filter.ALL);
  }

  /** The next rows, at least one, in vectors that the caller may keep; null at the end. */
  public @Nullable StructVector next() {
    if (closed) {
      throw new IllegalStateException("The reader of " + objects.uri(file.key()) + " is closed");
    }
    if (failure != null) {
      // The columns may have stopped at different rows.
      throw failure;
    }
    try {
      if (read == null) {
        read = RowGroupBytes.await(opening);
      }
      return read.next();
    } catch (RuntimeException e) {
      failure = Damage.explain(objects, file, e);
      throw failure;
    }
  }

  @Override
  public void close() {
    closed = true;
    opening.cancel(false);
    if (read != null) {
      read.cancel();
    }
  }
}
