package dev.lakestream.internal.parquet;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.StructVector;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.apache.parquet.column.statistics.LongStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of a range of offsets from one Parquet object. Columns match by field id at
 * every depth, and one that the file lacks is null. Not safe for use by several threads at once.
 */
public final class ParquetVectorReader implements AutoCloseable {
  private final ObjectStore objects;
  private final Executor readAhead;
  private final ParquetObject file;
  private final long fromOffset;
  private final long untilOffset;
  private final FileTail tail;
  private final LeafReader offsets;
  private final BatchAssembler batches;
  private final Deque<BlockMetaData> rowGroups = new ArrayDeque<>();

  /** The bytes of the first of {@link #rowGroups}. */
  private @Nullable RowGroupBytes upcoming;

  private long rowsLeftInGroup;
  private boolean closed;
  private @Nullable LakestreamException failure;

  /**
   * Reads the footer, and starts to fetch the rows with offsets in [fromOffset, untilOffset). Row
   * groups that cannot match the filter are left out.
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
    this.readAhead = readAhead;
    this.file = file;
    this.fromOffset = fromOffset;
    this.untilOffset = untilOffset;
    try {
      tail = new FileTail(objects, file);
      MessageType schema = tail.footer().getFileMetaData().getSchema();
      LeafReader[] offsetColumn = FieldReader.of(StreamColumns.OFFSET, schema).leaves;
      Damage.require(offsetColumn.length == 1, "it has no offset column");
      offsets = offsetColumn[0];
      batches = new BatchAssembler(wanted, schema);
      for (BlockMetaData rowGroup : tail.footer().getBlocks()) {
        LongStatistics range = offsetRange(rowGroup);
        if (fromOffset < untilOffset
            && range.getMax() >= fromOffset
            && range.getMin() < untilOffset
            && filter.mayMatch(new RowGroupBounds(schema, rowGroup))) {
          rowGroups.add(rowGroup);
        }
      }
      fetchUpcoming();
    } catch (IOException | RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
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
      while (rowsLeftInGroup == 0) {
        if (upcoming == null) {
          return null;
        }
        SeekableInputStream bytes = upcoming.await(objects.uri(file.key()));
        BlockMetaData rowGroup = rowGroups.remove();
        fetchUpcoming();
        open(rowGroup, bytes);
      }
      StructVector batch = batches.next(rowsLeftInGroup);
      rowsLeftInGroup -= batch.size();
      return batch;
    } catch (IOException | RuntimeException e) {
      failure = Damage.explain(objects, file, e);
      throw failure;
    }
  }

  private void fetchUpcoming() {
    BlockMetaData rowGroup = rowGroups.peek();
    if (rowGroup == null) {
      upcoming = null;
      return;
    }
    List<LeafReader> needed = new ArrayList<>(batches.leaves());
    if (isCut(rowGroup)) {
      needed.add(offsets);
    }
    upcoming = new RowGroupBytes(tail, chunks(rowGroup, needed), readAhead);
  }

  private void open(BlockMetaData rowGroup, SeekableInputStream bytes) throws IOException {
    long firstRow = 0;
    long endRow = rowGroup.getRowCount();
    try (ParquetFileReader pages = tail.pageReader(rowGroup, bytes)) {
      if (isCut(rowGroup)) {
        offsets.open(pages, 0);
        for (endRow = 0; endRow < rowGroup.getRowCount(); endRow++) {
          long offset = offsets.nextLong();
          if (offset >= untilOffset) {
            break;
          }
          firstRow += offset < fromOffset ? 1 : 0;
        }
      }
      for (LeafReader leaf : batches.leaves()) {
        leaf.open(pages, firstRow);
      }
    }
    rowsLeftInGroup = endRow - firstRow;
  }

  private boolean isCut(BlockMetaData rowGroup) {
    LongStatistics range = offsetRange(rowGroup);
    return range.getMin() < fromOffset || range.getMax() >= untilOffset;
  }

  private LongStatistics offsetRange(BlockMetaData rowGroup) {
    Statistics<?> range = chunks(rowGroup, List.of(offsets)).get(0).getStatistics();
    Damage.require(range.hasNonNullValue(), "a row group does not state its offsets");
    return (LongStatistics) range;
  }

  private static List<ColumnChunkMetaData> chunks(BlockMetaData rowGroup, List<LeafReader> leaves) {
    Set<ColumnPath> paths =
        leaves.stream()
            .map(leaf -> ColumnPath.get(leaf.descriptor().getPath()))
            .collect(Collectors.toSet());
    return rowGroup.getColumns().stream().filter(chunk -> paths.contains(chunk.getPath())).toList();
  }

  @Override
  public void close() {
    closed = true;
    if (upcoming != null) {
      upcoming.cancel();
      upcoming = null;
    }
  }
}
