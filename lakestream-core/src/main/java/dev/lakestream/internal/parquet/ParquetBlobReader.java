package dev.lakestream.internal.parquet;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.BytesVector;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/** Reads one binary column, by name, of a Parquet file that has no field ids. For one thread. */
public final class ParquetBlobReader implements AutoCloseable {
  private final ObjectStore objects;
  private final Executor readAhead;
  private final ParquetObject file;
  private final ColumnPath path;
  private final FileTail tail;
  private final LeafReader column;
  private final Deque<BlockMetaData> rowGroups;
  private @Nullable RowGroupBytes upcoming;
  private long rowsToSkip;
  private long rowsLeftInGroup;

  /** Starts at {@code firstRow}, and never fetches the row groups before it. */
  public ParquetBlobReader(
      ObjectStore objects,
      Executor readAhead,
      ParquetObject file,
      String columnName,
      long firstRow) {
    this.objects = objects;
    this.readAhead = readAhead;
    this.file = file;
    this.path = ColumnPath.get(columnName);
    try {
      tail = new FileTail(objects, file);
      column =
          new LeafReader(
              tail.footer().getFileMetaData().getSchema().getColumnDescription(path.toArray()));
      rowGroups = new ArrayDeque<>(tail.footer().getBlocks());
      rowsToSkip = firstRow;
      while (!rowGroups.isEmpty() && rowGroups.element().getRowCount() <= rowsToSkip) {
        rowsToSkip -= rowGroups.remove().getRowCount();
      }
      fetchUpcoming();
    } catch (IOException | RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
  }

  /** The next row's value, as a vector of one; null at the end. */
  public @Nullable BytesVector next() {
    try {
      while (rowsLeftInGroup == 0) {
        if (upcoming == null) {
          return null;
        }
        openRowGroup(upcoming);
      }
      BytesVector value = new BytesVector(1);
      column.fill(value, 1, Long.MAX_VALUE);
      Damage.require(!value.isNull(0), "a row has no " + path.toDotString());
      rowsLeftInGroup--;
      return value;
    } catch (IOException | RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
  }

  private void openRowGroup(RowGroupBytes bytes) throws IOException {
    BlockMetaData rowGroup = rowGroups.remove();
    fetchUpcoming();
    try (ParquetFileReader pages =
        tail.pageReader(rowGroup, bytes.await(objects.uri(file.key())))) {
      column.open(pages, rowsToSkip);
    }
    rowsLeftInGroup = rowGroup.getRowCount() - rowsToSkip;
    rowsToSkip = 0;
  }

  private void fetchUpcoming() {
    BlockMetaData rowGroup = rowGroups.peek();
    upcoming =
        rowGroup == null
            ? null
            : new RowGroupBytes(
                tail,
                rowGroup.getColumns().stream()
                    .filter(chunk -> chunk.getPath().equals(path))
                    .toList(),
                readAhead);
  }

  @Override
  public void close() {
    if (upcoming != null) {
      upcoming.cancel();
      upcoming = null;
    }
  }
}
