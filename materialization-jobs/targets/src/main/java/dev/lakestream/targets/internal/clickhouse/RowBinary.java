package dev.lakestream.targets.internal.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import dev.lakestream.materialize.spi.Rows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers rows in ClickHouse's format RowBinary, whose numbers are little-endian. */
final class RowBinary {
  // The range of Date32 and DateTime64, past which a server would store another value.
  private static final LocalDate FIRST_DAY = LocalDate.of(1900, 1, 1);
  private static final LocalDate LAST_DAY = LocalDate.of(2299, 12, 31);

  private final Dialect dialect;
  private final List<Field> fields;
  private final boolean keyed;
  private ByteBuffer out = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);

  RowBinary(Dialect dialect, Layout layout) {
    this.dialect = dialect;
    this.fields = layout.fields();
    this.keyed = !layout.key().isEmpty();
  }

  int size() {
    return out.position();
  }

  /** What it has gathered, after the statement. It is then empty. */
  byte[] take(String statement) {
    byte[] head = statement.getBytes(UTF_8);
    byte[] body = ByteBuffer.allocate(head.length + size()).put(head).put(out.flip()).array();
    out.clear();
    return body;
  }

  /** Rejects a row that the table cannot hold. */
  void add(Rows rows, int row) {
    int start = size();
    for (int place = 0; place < fields.size(); place++) {
      Field field = fields.get(place);
      Object value = rows.get(row, place);
      try {
        put(field, value != null && Dialect.isJson(field) ? rows.json(row, place) : value);
      } catch (DateTimeException e) {
        out.position(start);
        rows.reject(row, "column '" + field.name() + "' " + e.getMessage());
        return;
      }
    }
    if (keyed) {
      putWhole(rows.isDelete(row) ? 1 : 0, 1);
    }
  }

  private void put(Field field, @Nullable Object value) {
    if (Dialect.isNullable(field)) {
      putWhole(value == null ? 1 : 0, 1);
      if (value == null) {
        return;
      }
    }
    if (value instanceof String text) {
      putBytes(text.getBytes(UTF_8));
    } else if (value instanceof byte[] bytes) {
      putBytes(bytes);
    } else if (value instanceof List<?> elements) {
      putLength(elements.size());
      Field element = field.children().get(0);
      elements.forEach(each -> put(element, each));
    } else if (value instanceof BigDecimal decimal) {
      putDecimal(decimal.unscaledValue(), widthOf(field));
    } else {
      // A delete has no values, and zeros are every type's default.
      putWhole(value == null ? 0 : bitsOf(value), widthOf(field));
    }
  }

  private static int widthOf(Field field) {
    return switch (field.type()) {
      case BOOLEAN, TINYINT, STRING, BYTES, ROW, ARRAY, MAP -> 1;
      case SMALLINT -> 2;
      case INT, FLOAT, DATE -> 4;
      case BIGINT, DOUBLE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> 8;
      case DECIMAL -> field.precision() <= 9 ? 4 : field.precision() <= 18 ? 8 : 16;
    };
  }

  private long bitsOf(Object value) {
    if (value instanceof Boolean flag) {
      return flag ? 1 : 0;
    } else if (value instanceof Float single) {
      return Float.floatToRawIntBits(single);
    } else if (value instanceof Double real) {
      return Double.doubleToRawLongBits(real);
    } else if (value instanceof LocalDate date) {
      return checked(date).toEpochDay();
    } else if (value instanceof LocalTime time) {
      return time.toNanoOfDay() / 1000;
    } else if (value instanceof Instant instant) {
      return bitsOf(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
    } else if (value instanceof LocalDateTime time) {
      return checked(time.toLocalDate()).toEpochDay() * 86_400_000_000L
          + bitsOf(time.toLocalTime());
    }
    return ((Number) value).longValue();
  }

  private LocalDate checked(LocalDate date) {
    if (dialect == Dialect.CURRENT && (date.isBefore(FIRST_DAY) || date.isAfter(LAST_DAY))) {
      throw new DateTimeException("is on " + date + ", outside ClickHouse's years 1900 to 2299");
    }
    return date;
  }

  private void putDecimal(BigInteger unscaled, int width) {
    putWhole(unscaled.longValue(), Math.min(width, Long.BYTES));
    if (width > Long.BYTES) {
      putWhole(unscaled.shiftRight(Long.SIZE).longValue(), Long.BYTES);
    }
  }

  /** A width above 8 is filled with zeros. */
  private void putWhole(long value, int width) {
    room(2 * Long.BYTES)
        .putLong(size(), value)
        .putLong(size() + Long.BYTES, 0)
        .position(size() + width);
  }

  private void putBytes(byte[] bytes) {
    putLength(bytes.length);
    room(bytes.length).put(bytes);
  }

  private void putLength(int length) {
    int rest = length;
    for (; rest >= 0x80; rest >>>= 7) {
      putWhole(rest | 0x80, 1);
    }
    putWhole(rest, 1);
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      out =
          ByteBuffer.allocate(Math.max(2 * out.capacity(), size() + bytes))
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(out.flip());
    }
    return out;
  }
}
