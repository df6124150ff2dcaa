package dev.lakestream.internal.parquet;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.store.ObjectStore;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** Reads the footers of Parquet objects, usually in one request. */
public final class ParquetFooters {
  private ParquetFooters() {}

  /** The footer, fit to take a table's column metrics from. */
  public static ParquetMetadata read(ObjectStore objects, ParquetObject file) {
    try {
      ParquetMetadata footer = new FileTail(objects, file).footer();
      footer.getBlocks().stream()
          .flatMap(block -> block.getColumns().stream())
          .forEach(ParquetFooters::dropStatisticsWithoutBounds);
      return footer;
    } catch (IOException | RuntimeException e) {
      throw Damage.explain(objects, file, e);
    }
  }

  /** A column's, over all row groups. Empty if any has none, as is the case with a NaN. */
  public static Optional<Statistics<?>> statistics(ParquetMetadata footer, int column) {
    Statistics<?> whole =
        Statistics.createStats(
            footer.getFileMetaData().getSchema().getColumns().get(column).getPrimitiveType());
    for (BlockMetaData rowGroup : footer.getBlocks()) {
      Statistics<?> part = rowGroup.getColumns().get(column).getStatistics();
      if (!part.isNumNullsSet()) {
        return Optional.empty();
      }
      whole.mergeStatistics(part);
    }
    return Optional.of(whole);
  }

  /** False if the bounds of its row groups rule out every row. */
  public static boolean mayMatch(ParquetMetadata footer, Filter filter) {
    MessageType schema = footer.getFileMetaData().getSchema();
    return footer.getBlocks().stream()
        .anyMatch(group -> filter.mayMatch(new RowGroupBounds(schema, group)));
  }

  /** What was given to {@link ParquetVectorWriter#finish}. */
  public static Map<String, String> metadata(ObjectStore objects, ParquetObject file) {
    return read(objects, file).getFileMetaData().getKeyValueMetaData();
  }

  /**
   * Parquet gives no bounds for a chunk that holds a NaN. Iceberg would take it for a chunk of
   * nulls, bound the file by its other chunks alone, and then skip rows that match a filter.
   */
  private static void dropStatisticsWithoutBounds(ColumnChunkMetaData chunk) {
    Statistics<?> statistics = chunk.getStatistics();
    if (!statistics.hasNonNullValue() && statistics.getNumNulls() < chunk.getValueCount()) {
      statistics.setNumNulls(-1);
    }
  }
}
