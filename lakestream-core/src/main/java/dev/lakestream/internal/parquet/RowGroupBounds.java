package dev.lakestream.internal.parquet;

import dev.lakestream.internal.filter.Bounds;
import dev.lakestream.internal.filter.BytesLiteral;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.Function;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** What a row group's statistics say of each column. */
record RowGroupBounds(MessageType schema, BlockMetaData rowGroup)
    implements Function<Column, Bounds> {

  @Override
  public Bounds apply(Column column) {
    for (ColumnChunkMetaData chunk : rowGroup.getColumns()) {
      String[] path = chunk.getPath().toArray();
      Type.ID id = schema.getType(path).getId();
      if (id != null && id.intValue() == column.id() && schema.getMaxRepetitionLevel(path) == 0) {
        return of(column, chunk.getStatistics());
      }
    }
    return Bounds.UNKNOWN;
  }

  /** A chunk that holds a NaN has no least or greatest value. */
  private Bounds of(Column column, Statistics<?> statistics) {
    long nulls = statistics.isNumNullsSet() ? statistics.getNumNulls() : -1;
    boolean bounded = statistics.hasNonNullValue();
    return new Bounds(
        bounded ? literal(column.type(), statistics.genericGetMin()) : null,
        bounded ? literal(column.type(), statistics.genericGetMax()) : null,
        nulls != 0,
        nulls != rowGroup.getRowCount());
  }

  private static Object literal(ColumnType type, Object stored) {
    return switch (type.kind()) {
      case BOOLEAN -> (Boolean) stored ? 1L : 0L;
      case FLOAT, DOUBLE -> ((Number) stored).doubleValue();
      case DECIMAL ->
          stored instanceof Binary wide
              ? new BigDecimal(new BigInteger(wide.getBytes()), type.scale())
              : BigDecimal.valueOf(((Number) stored).longValue(), type.scale());
      case STRING, BYTES -> new BytesLiteral(((Binary) stored).getBytes());
      default -> ((Number) stored).longValue();
    };
  }
}
