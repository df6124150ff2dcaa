package dev.lakestream.e2e;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.RandomRows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;

/** Random rows as plain Java values, which the engines' own converters take and give. */
final class PlainRows {
  // The range that both engines document.
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long DAY_MICROS = 86_400_000_000L;

  private PlainRows() {}

  /** The first column is an id, counted from 0. */
  static List<List<Object>> random(List<Column> columns, int count, Random random) {
    StructVector vectors = RandomRows.rows(columns, count, random);
    List<List<Object>> rows = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      rows.add(fields(columns, vectors, row));
      rows.get(row).set(0, (long) row);
    }
    return rows;
  }

  /** Equal for equal values, whichever reader gave them. */
  static String describe(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(PlainRows::describe).toList().toString();
    } else if (value instanceof StructLike row) {
      return describe(
          IntStream.range(0, row.size()).mapToObj(i -> row.get(i, Object.class)).toList());
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> describe(entry.getKey()) + "=" + describe(entry.getValue()))
          .sorted()
          .collect(Collectors.joining(", ", "{", "}"));
    } else if (value instanceof ByteBuffer buffer) {
      return describe(org.apache.iceberg.util.ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      return "x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof OffsetDateTime time) {
      return describe(time.toInstant());
    }
    return value instanceof String text ? '"' + text + '"' : String.valueOf(value);
  }

  private static List<Object> fields(List<Column> columns, StructVector rows, int row) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      values.add(value(columns.get(i).type(), rows.field(i), row));
    }
    return values;
  }

  private static Object value(ColumnType type, ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof LongVector longs) {
      return ofLong(type, longs.get(row));
    } else if (vector instanceof DoubleVector doubles) {
      return type.kind() == ColumnType.Kind.FLOAT
          ? (Object) (float) doubles.get(row)
          : (Object) doubles.get(row);
    } else if (vector instanceof BytesVector bytes) {
      return switch (type.kind()) {
        case STRING -> bytes.string(row);
        case DECIMAL -> new BigDecimal(new BigInteger(bytes.copy(row)), type.scale());
        default -> bytes.copy(row);
      };
    } else if (vector instanceof StructVector rows) {
      return fields(type.children(), rows, row);
    }
    ListVector lists = (ListVector) vector;
    IntStream items = IntStream.range(lists.start(row), lists.start(row) + lists.length(row));
    if (type.kind() == ColumnType.Kind.ARRAY) {
      return items
          .mapToObj(item -> value(type.children().get(0).type(), lists.elements(), item))
          .toList();
    }
    Map<Object, Object> map = new HashMap<>();
    items
        .mapToObj(item -> fields(type.children(), (StructVector) lists.elements(), item))
        .forEach(entry -> map.put(entry.get(0), entry.get(1)));
    return map;
  }

  private static Object ofLong(ColumnType type, long value) {
    return switch (type.kind()) {
      case BOOLEAN -> value != 0;
      case TINYINT -> (byte) value;
      case SMALLINT -> (short) value;
      case INT -> (int) value;
      case DECIMAL -> BigDecimal.valueOf(value, type.scale());
      case DATE -> LocalDate.ofEpochDay(Math.max(FIRST_DAY, Math.min(LAST_DAY, value)));
      case TIMESTAMP -> LocalDateTime.ofInstant(instant(type, value), ZoneOffset.UTC);
      case TIMESTAMP_LTZ -> instant(type, value);
      default -> value;
    };
  }

  private static Instant instant(ColumnType type, long micros) {
    long step = BigInteger.TEN.pow(6 - type.precision()).longValueExact();
    long within =
        Math.max(FIRST_DAY * DAY_MICROS, Math.min((LAST_DAY + 1) * DAY_MICROS - step, micros));
    return Instant.EPOCH.plus(within, java.time.temporal.ChronoUnit.MICROS);
  }
}
