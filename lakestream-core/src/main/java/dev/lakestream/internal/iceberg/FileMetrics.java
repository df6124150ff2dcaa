package dev.lakestream.internal.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.schema.StreamColumns;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;

/**
 * A file's Iceberg metrics, from its footer. Iceberg's own ParquetUtil cannot be called where an
 * engine's Iceberg runtime is on the class path, since that copy takes relocated Parquet classes.
 */
public final class FileMetrics {
  private static final int BOUND_LENGTH = 16;
  // Iceberg's own limit, which keeps the manifests of wide tables small.
  private static final int USER_COLUMNS = 100;

  private FileMetrics() {}

  /** Adds the metrics, and where the row groups start. */
  public static DataFiles.Builder addTo(DataFiles.Builder file, ParquetMetadata footer) {
    return file.withMetrics(of(footer))
        .withSplitOffsets(footer.getBlocks().stream().map(BlockMetaData::getStartingPos).toList());
  }

  static Metrics of(ParquetMetadata footer) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    long rows = footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    List<ColumnDescriptor> columns = footer.getFileMetaData().getSchema().getColumns();
    for (int index = 0; index < columns.size(); index++) {
      ColumnDescriptor column = columns.get(index);
      if (index >= USER_COLUMNS && !column.getPath()[0].startsWith(StreamColumns.PREFIX)) {
        continue;
      }
      int id = column.getPrimitiveType().getId().intValue();
      for (BlockMetaData rowGroup : footer.getBlocks()) {
        ColumnChunkMetaData chunk = rowGroup.getColumns().get(index);
        sizes.merge(id, chunk.getTotalSize(), Long::sum);
      }
      Statistics<?> whole =
          column.getMaxRepetitionLevel() > 0
              ? null
              : ParquetFooters.statistics(footer, index).orElse(null);
      if (whole != null) {
        values.put(id, rows);
        nulls.put(id, whole.getNumNulls());
        bound(whole, false).ifPresent(bytes -> lower.put(id, bytes));
        bound(whole, true).ifPresent(bytes -> upper.put(id, bytes));
      }
    }
    return new Metrics(rows, sizes, values, nulls, Map.of(), lower, upper);
  }

  private static Optional<ByteBuffer> bound(Statistics<?> statistics, boolean upper) {
    if (!statistics.hasNonNullValue()) {
      return Optional.empty();
    }
    Object value = upper ? statistics.genericGetMax() : statistics.genericGetMin();
    // Parquet and Iceberg encode plain numbers alike.
    ByteBuffer plain = ByteBuffer.wrap(upper ? statistics.getMaxBytes() : statistics.getMinBytes());
    LogicalTypeAnnotation type = statistics.type().getLogicalTypeAnnotation();
    if (type instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation) {
      BigInteger unscaled =
          value instanceof Binary wide
              ? new BigInteger(wide.getBytes())
              : BigInteger.valueOf(((Number) value).longValue());
      return Optional.of(ByteBuffer.wrap(unscaled.toByteArray()));
    } else if (type instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation) {
      String text = ((Binary) value).toStringUsingUTF8();
      return Optional.ofNullable(
              upper
                  ? UnicodeUtil.truncateStringMax(text, BOUND_LENGTH)
                  : UnicodeUtil.truncateStringMin(text, BOUND_LENGTH))
          .map(UTF_8::encode);
    } else if (value instanceof Binary) {
      return Optional.ofNullable(
          upper
              ? BinaryUtil.truncateBinaryMax(plain, BOUND_LENGTH)
              : BinaryUtil.truncateBinaryMin(plain, BOUND_LENGTH));
    }
    return Optional.of(plain);
  }
}
