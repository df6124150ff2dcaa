package dev.lakestream.internal.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lakestream.internal.parquet.ParquetFooters;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;

/**
 * A file's Delta statistics. They come from its footer alone, whose names are the physical ones,
 * and stay true when a column is widened. A bound that a reader might get wrong is left out.
 */
final class FileStatistics {
  private static final int USER_COLUMNS = 32;
  private static final DateTimeFormatter MILLISECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  private FileStatistics() {}

  static String json(ParquetMetadata footer) {
    List<BlockMetaData> rowGroups = footer.getBlocks();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("numRecords", rowGroups.stream().mapToLong(BlockMetaData::getRowCount).sum());
    ObjectNode least = json.putObject("minValues");
    ObjectNode greatest = json.putObject("maxValues");
    ObjectNode nulls = json.putObject("nullCount");

    List<ColumnDescriptor> columns = footer.getFileMetaData().getSchema().getColumns();
    int seen = 0;
    for (int index = 0; index < columns.size(); index++) {
      ColumnDescriptor column = columns.get(index);
      String[] path = column.getPath();
      if (column.getMaxRepetitionLevel() > 0
          || (seen++ >= USER_COLUMNS && !path[0].startsWith("_stream_"))) {
        continue;
      }
      ParquetFooters.statistics(footer, index)
          .ifPresent(
              whole -> {
                put(nulls, path, LongNode.valueOf(whole.getNumNulls()));
                Optional<JsonNode> min = bound(whole, /* upper= */ false);
                Optional<JsonNode> max = bound(whole, /* upper= */ true);
                if (min.isPresent() && max.isPresent()) {
                  put(least, path, min.get());
                  put(greatest, path, max.get());
                }
              });
    }
    return json.toString();
  }

  private static void put(ObjectNode root, String[] path, JsonNode value) {
    ObjectNode parent = root;
    for (int depth = 0; depth < path.length - 1; depth++) {
      parent = parent.withObjectProperty(path[depth]);
    }
    parent.set(path[path.length - 1], value);
  }

  private static Optional<JsonNode> bound(Statistics<?> statistics, boolean upper) {
    if (!statistics.hasNonNullValue()) {
      return Optional.empty();
    }
    Object value = upper ? statistics.genericGetMax() : statistics.genericGetMin();
    LogicalTypeAnnotation type = statistics.type().getLogicalTypeAnnotation();
    if (type instanceof DecimalLogicalTypeAnnotation decimal) {
      BigInteger unscaled =
          value instanceof Binary wide
              ? new BigInteger(wide.getBytes())
              : BigInteger.valueOf(((Number) value).longValue());
      return Optional.of(new DecimalNode(new BigDecimal(unscaled, decimal.getScale())));
    } else if (type instanceof DateLogicalTypeAnnotation) {
      LocalDate date = LocalDate.ofEpochDay((Integer) value);
      return textIf(hasFourDigitYear(date), date.toString());
    } else if (type instanceof TimestampLogicalTypeAnnotation timestamp) {
      // Delta's bounds are cut to milliseconds, and its readers allow for that.
      LocalDateTime time =
          LocalDate.EPOCH.atStartOfDay().plus(Math.floorDiv((Long) value, 1000), ChronoUnit.MILLIS);
      return textIf(
          hasFourDigitYear(time.toLocalDate()),
          MILLISECONDS.format(time) + (timestamp.isAdjustedToUTC() ? "Z" : ""));
    } else if (type instanceof StringLogicalTypeAnnotation) {
      byte[] bytes = ((Binary) value).getBytes();
      String text = new String(bytes, UTF_8);
      return textIf(Arrays.equals(text.getBytes(UTF_8), bytes), text);
    } else if (value instanceof Float || value instanceof Double) {
      // A float's shortest digits would be another number once the column is a double.
      double exact = ((Number) value).doubleValue();
      return Double.isFinite(exact) ? Optional.of(DoubleNode.valueOf(exact)) : Optional.empty();
    }
    return value instanceof Number whole
        ? Optional.of(LongNode.valueOf(whole.longValue()))
        : Optional.empty();
  }

  private static boolean hasFourDigitYear(LocalDate date) {
    return date.getYear() >= 1 && date.getYear() <= 9999;
  }

  private static Optional<JsonNode> textIf(boolean readable, String text) {
    return readable ? Optional.of(TextNode.valueOf(text)) : Optional.empty();
  }
}
