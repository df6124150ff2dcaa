package dev.lakestream.materialize.internal.copy;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a vector's values the classes that the SPI promises. */
public final class JavaValues {
  private JavaValues() {}

  public static @Nullable Object of(ValueVector vector, int row, ColumnType type) {
    if (vector.isNull(row)) {
      return null;
    }
    long whole = vector instanceof LongVector longs ? longs.get(row) : 0;
    return switch (type.kind()) {
      case BOOLEAN -> whole != 0;
      case TINYINT, SMALLINT, INT -> (int) whole;
      case BIGINT -> whole;
      case FLOAT -> (float) ((DoubleVector) vector).get(row);
      case DOUBLE -> ((DoubleVector) vector).get(row);
      case DECIMAL ->
          vector instanceof BytesVector wide
              ? new BigDecimal(new BigInteger(wide.copy(row)), type.scale())
              : BigDecimal.valueOf(whole, type.scale());
      case DATE -> LocalDate.ofEpochDay(whole);
      case TIME -> LocalTime.ofNanoOfDay(whole * 1000);
      case TIMESTAMP -> LocalDateTime.ofInstant(instant(whole), ZoneOffset.UTC);
      case TIMESTAMP_LTZ -> instant(whole);
      case STRING -> ((BytesVector) vector).string(row);
      case BYTES -> ((BytesVector) vector).copy(row);
      case ROW -> fields((StructVector) vector, row, type);
      case ARRAY -> elements((ListVector) vector, row, type.children().get(0).type());
      case MAP -> entries((ListVector) vector, row, type);
    };
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private static List<@Nullable Object> fields(StructVector rows, int row, ColumnType type) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int field = 0; field < rows.fieldCount(); field++) {
      values.add(of(rows.field(field), row, type.children().get(field).type()));
    }
    return values;
  }

  private static List<@Nullable Object> elements(ListVector lists, int row, ColumnType type) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int element = lists.start(row); element < lists.start(row + 1); element++) {
      values.add(of(lists.elements(), element, type));
    }
    return values;
  }

  private static Map<@Nullable Object, @Nullable Object> entries(
      ListVector maps, int row, ColumnType type) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int entry = maps.start(row); entry < maps.start(row + 1); entry++) {
      List<@Nullable Object> pair = fields((StructVector) maps.elements(), entry, type);
      entries.put(pair.get(0), pair.get(1));
    }
    return entries;
  }
}
