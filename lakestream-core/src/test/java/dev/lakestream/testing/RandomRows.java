package dev.lakestream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Random nested columns, and valid rows for them in which each type's extremes are common. */
public final class RandomRows {
  private static final int MAX_DEPTH = 3;
  private static final List<Kind> NESTED = List.of(Kind.ROW, Kind.ARRAY, Kind.MAP);
  private static final List<Kind> SCALARS =
      Arrays.stream(Kind.values()).filter(kind -> !NESTED.contains(kind)).toList();
  private static final String[] NAMES = {"c", "Field", "a b", "größe", "q\"`\\", "名"};
  private static final int[] CODE_POINTS = {
    0, '\b', '\t', '\n', 0x1f, ' ', '"', '\\', '/', 0x7f, 0x80, 0xe9, 0x7ff, 0x800, 0x2028, 0xd7ff,
    0xe000, 0xfeff, 0xfffd, 0xffff, 0x10000, 0x1f600, 0x10ffff
  };
  private static final double[] DOUBLES = {
    0.0,
    -0.0,
    0.1,
    1e-300,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    -Double.MAX_VALUE,
    Float.MIN_VALUE,
    Float.MAX_VALUE
  };

  private RandomRows() {}

  /** Columns that a stream may have, without ids. */
  public static List<Column> columns(Random random) {
    return fields(1 + random.nextInt(6), 0, random);
  }

  public static StructVector rows(List<Column> columns, int count, Random random) {
    StructVector rows = StructVector.of(columns, count);
    for (int row = 0; row < count; row++) {
      appendRow(columns, rows, random);
    }
    return rows;
  }

  private static List<Column> fields(int count, int depth, Random random) {
    List<Column> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String name = NAMES[random.nextInt(NAMES.length)] + i;
      fields.add(Column.of(name, type(depth, random), random.nextInt(4) > 0));
    }
    return fields;
  }

  private static ColumnType type(int depth, Random random) {
    return switch (depth < MAX_DEPTH ? random.nextInt(8) : -1) {
      case 0 -> ColumnType.row(fields(1 + random.nextInt(3), depth + 1, random));
      case 1 -> ColumnType.array(type(depth + 1, random), random.nextBoolean());
      case 2 -> ColumnType.map(scalarType(random), type(depth + 1, random), random.nextBoolean());
      default -> scalarType(random);
    };
  }

  private static ColumnType scalarType(Random random) {
    Kind kind = SCALARS.get(random.nextInt(SCALARS.size()));
    return switch (kind) {
      case DECIMAL -> {
        int precision = 1 + random.nextInt(38);
        yield ColumnType.decimal(precision, random.nextInt(precision + 1));
      }
      case TIME -> ColumnType.of(kind, random.nextInt(4));
      case TIMESTAMP, TIMESTAMP_LTZ -> ColumnType.of(kind, random.nextInt(7));
      default -> ColumnType.of(kind);
    };
  }

  private static void appendRow(List<Column> fields, StructVector rows, Random random) {
    for (int i = 0; i < fields.size(); i++) {
      append(fields.get(i), rows.field(i), random);
    }
    rows.finishRow();
  }

  private static void append(Column column, ValueVector vector, Random random) {
    ColumnType type = column.type();
    if (column.nullable() && random.nextInt(5) == 0) {
      vector.appendNull();
    } else if (vector instanceof LongVector longs) {
      longs.append(wholeNumber(type, random));
    } else if (vector instanceof DoubleVector doubles) {
      doubles.append(floatingPoint(type, random));
    } else if (vector instanceof BytesVector bytes) {
      bytes.append(bytes(type, random));
    } else if (vector instanceof StructVector rows) {
      appendRow(type.children(), rows, random);
    } else {
      appendList(type, (ListVector) vector, random);
    }
  }

  private static void appendList(ColumnType type, ListVector lists, Random random) {
    Set<Object> keys = new HashSet<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      if (type.kind() == Kind.ARRAY) {
        append(type.children().get(0), lists.elements(), random);
      } else {
        StructVector entries = (StructVector) lists.elements();
        int entry = entries.size();
        appendRow(type.children(), entries, random);
        if (!keys.add(Vectors.toJava(entries.field(0), entry))) {
          entries.truncate(entry);
        }
      }
    }
    lists.finishList();
  }

  private static long wholeNumber(ColumnType type, Random random) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextInt(2);
      case TINYINT -> signed(Byte.SIZE, random);
      case SMALLINT -> signed(Short.SIZE, random);
      case INT, DATE -> signed(Integer.SIZE, random);
      case DECIMAL -> unscaled(type, random).longValueExact();
      case TIME -> 1000L * Math.floorMod(signed(Integer.SIZE, random), 86_400_000);
      case TIMESTAMP, TIMESTAMP_LTZ -> {
        long step = BigInteger.TEN.pow(6 - type.precision()).longValueExact();
        yield signed(Long.SIZE, random) / step * step;
      }
      default -> signed(Long.SIZE, random);
    };
  }

  private static long signed(int bits, Random random) {
    long any =
        switch (random.nextInt(8)) {
          case 0 -> Long.MIN_VALUE;
          case 1 -> Long.MAX_VALUE;
          case 2, 3, 4 -> random.nextLong() >> random.nextInt(bits);
          default -> random.nextLong() >> random.nextInt(bits / 4);
        };
    return any >> (Long.SIZE - bits);
  }

  private static BigInteger unscaled(ColumnType type, Random random) {
    BigInteger bound = BigInteger.TEN.pow(type.precision());
    BigInteger size =
        random.nextInt(4) == 0
            ? bound.subtract(BigInteger.ONE)
            : new BigInteger(random.nextInt(bound.bitLength() + 1), random).mod(bound);
    return random.nextBoolean() ? size : size.negate();
  }

  private static double floatingPoint(ColumnType type, Random random) {
    boolean single = type.kind() == Kind.FLOAT;
    double value =
        switch (random.nextInt(3)) {
          case 0 -> DOUBLES[random.nextInt(DOUBLES.length)];
          case 1 -> random.nextInt(100_000) / 100.0;
          default ->
              single
                  ? Float.intBitsToFloat(random.nextInt())
                  : Double.longBitsToDouble(random.nextLong());
        };
    if (Double.isNaN(value)) {
      return Double.NaN;
    }
    return single ? (float) value : value;
  }

  private static byte[] bytes(ColumnType type, Random random) {
    if (type.kind() == Kind.DECIMAL) {
      return unscaled(type, random).toByteArray();
    }
    int length = random.nextInt(random.nextInt(20) == 0 ? 300 : 10);
    if (type.kind() == Kind.BYTES) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      return bytes;
    }
    boolean lettersOnly = random.nextBoolean();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++) {
      text.appendCodePoint(
          lettersOnly || random.nextBoolean()
              ? 'a' + random.nextInt(26)
              : CODE_POINTS[random.nextInt(CODE_POINTS.length)]);
    }
    return text.toString().getBytes(UTF_8);
  }
}
