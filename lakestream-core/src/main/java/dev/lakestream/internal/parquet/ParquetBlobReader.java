package dev.lakestream.internal.parquet;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.BytesVector;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads one binary column, by name, of a Parquet file that has no field ids. For one thread. */
public final class ParquetBlobReader implements AutoCloseable {
  private final ObjectStore objects;
  private final ParquetObject file;
  private final ColumnPath path;
  private final LeafReader column;
  private final RowGroupQueue rowGroups;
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
    this.file = file;
    this.path = ColumnPath.get(columnName);
    try {
      FileTail tail = new FileTail(objects, file);
      MessageType schema = tail.footer().getFileMetaData().getSchema();
      column = new LeafReader(schema.getColumnDescription(path.toArray()), ColumnType.BYTES);
      List<BlockMetaData> groups = tail.footer().getBlocks();
      int first = 0;
      rowsToSkip = firstRow;
      while (first < groups.size() && groups.get(first).getRowCount() <= rowsToSkip) {
        rowsToSkip -= groups.get(first++).getRowCount();
      }
      rowGroups =
          new RowGroupQueue(
              tail,
              groups.subList(first, groups.size()),
              group ->
                  group.getColumns().stream()
                      .filter(chunk -> chunk.getPath().equals(path))
                      .toList(),
              readAhead);
    } catch (IOException | RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
  }

  /** The next row's value, as a vector of one; null at the end. */
  public @Nullable BytesVector next() {
    try {
      while (rowsLeftInGroup == 0) {
        RowGroupQueue.RowGroup rowGroup = rowGroups.next();
        if (rowGroup == null) {
          return null;
        }
        column.open(rowGroup.bytes(), rowsToSkip);
        rowsLeftInGroup = rowGroup.metadata().getRowCount() - rowsToSkip;
        rowsToSkip = 0;
      }
      BytesVector value = new BytesVector(1);
      column.fill(value, 1, Long.MAX_VALUE);
      Damage.require(!value.isNull(0), "a row has no " + path.toDotString());
      rowsLeftInGroup--;
      return value;
    } catch (RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
  }

  @Override
  public void close() {
    rowGroups.cancel();
  }
}
