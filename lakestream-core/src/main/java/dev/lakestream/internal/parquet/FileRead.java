package dev.lakestream.internal.parquet;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.apache.parquet.column.statistics.LongStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The progress of a {@link ParquetVectorReader} once it has the footer. */
final class FileRead {
  private static final int OFFSETS_AT_ONCE = 4096;

  /** As the first offset, it asks for all rows of a file that need have no offsets. */
  static final long EVERY_ROW = Long.MIN_VALUE;

  private final long fromOffset;
  private final long untilOffset;
  private final LeafReader[] offsetColumn;
  private final BatchAssembler batches;
  private final RowGroupQueue rowGroups;
  private long rowsLeftInGroup;

  /** Starts to fetch the first row group. */
  FileRead(
      FileTail tail,
      Executor readAhead,
      List<Column> wanted,
      long fromOffset,
      long untilOffset,
      Filter filter) {
    this.fromOffset = fromOffset;
    this.untilOffset = untilOffset;
    MessageType schema = tail.footer().getFileMetaData().getSchema();
    offsetColumn = FieldReader.of(StreamColumns.OFFSET, schema).leaves;
    Damage.require(fromOffset == EVERY_ROW || offsetColumn.length == 1, "it has no offset column");
    batches = new BatchAssembler(wanted, schema);
    List<BlockMetaData> matching =
        tail.footer().getBlocks().stream()
            .filter(group -> fromOffset == EVERY_ROW || overlaps(group))
            .filter(group -> filter.mayMatch(new RowGroupBounds(schema, group)))
            .toList();
    rowGroups = new RowGroupQueue(tail, matching, this::wantedChunks, readAhead);
  }

  /** The next rows, at least one; null at the end. */
  @Nullable StructVector next() {
    while (rowsLeftInGroup == 0) {
      RowGroupQueue.RowGroup rowGroup = rowGroups.next();
      if (rowGroup == null) {
        return null;
      }
      open(rowGroup.metadata(), rowGroup.bytes());
    }
    StructVector batch = batches.next(rowsLeftInGroup);
    rowsLeftInGroup -= batch.size();
    return batch;
  }

  void cancel() {
    rowGroups.cancel();
  }

  private void open(BlockMetaData rowGroup, RowGroupBytes bytes) {
    long firstRow = rowsBelow(fromOffset, rowGroup, bytes);
    rowsLeftInGroup = rowsBelow(untilOffset, rowGroup, bytes) - firstRow;
    if (rowsLeftInGroup > 0) {
      batches.leaves().forEach(leaf -> leaf.open(bytes, firstRow));
    }
  }

  private long rowsBelow(long offset, BlockMetaData rowGroup, RowGroupBytes bytes) {
    if (fromOffset == EVERY_ROW) {
      return offset == EVERY_ROW ? 0 : rowGroup.getRowCount();
    }
    LongStatistics range = offsetRange(rowGroup);
    if (offset <= range.getMin()) {
      return 0;
    } else if (offset > range.getMax()) {
      return rowGroup.getRowCount();
    } else if (hasEveryOffset(rowGroup)) {
      return offset - range.getMin();
    }
    LeafReader offsets = offsetColumn[0];
    offsets.open(bytes, 0);
    LongVector read = new LongVector(OFFSETS_AT_ONCE);
    for (long rows = 0; rows < rowGroup.getRowCount(); rows += read.size()) {
      read.truncate(0);
      int count = (int) Math.min(OFFSETS_AT_ONCE, rowGroup.getRowCount() - rows);
      offsets.fill(read, count, Long.MAX_VALUE);
      for (int row = 0; row < count; row++) {
        if (read.get(row) >= offset) {
          return rows + row;
        }
      }
    }
    throw Damage.of("a row group lacks the offsets that it states");
  }

  private List<ColumnChunkMetaData> wantedChunks(BlockMetaData rowGroup) {
    List<LeafReader> needed = new ArrayList<>(batches.leaves());
    if (fromOffset != EVERY_ROW && isCut(rowGroup) && !hasEveryOffset(rowGroup)) {
      needed.add(offsetColumn[0]);
    }
    return chunks(rowGroup, needed);
  }

  private boolean isCut(BlockMetaData rowGroup) {
    LongStatistics range = offsetRange(rowGroup);
    return range.getMin() < fromOffset || range.getMax() >= untilOffset;
  }

  private boolean overlaps(BlockMetaData rowGroup) {
    LongStatistics range = offsetRange(rowGroup);
    return fromOffset < untilOffset && range.getMax() >= fromOffset && range.getMin() < untilOffset;
  }

  /** Offsets ascend, so as many as the range spans leave no gap. */
  private boolean hasEveryOffset(BlockMetaData rowGroup) {
    LongStatistics range = offsetRange(rowGroup);
    return range.getMax() - range.getMin() == rowGroup.getRowCount() - 1;
  }

  private LongStatistics offsetRange(BlockMetaData rowGroup) {
    Statistics<?> range = chunks(rowGroup, List.of(offsetColumn)).get(0).getStatistics();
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
}
