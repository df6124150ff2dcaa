package dev.lakestream.internal.vector;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.math.BigInteger;
import java.util.List;

/**
 * Gives a vector's values as another version of their type has them, or with only some of their
 * fields. Fields match by id, and one that is missing is null. It copies only where it must.
 */
public final class Reshaping {
  private Reshaping() {}

  /**
   * The rows, with the wanted fields.
   *
   * @throws ArithmeticException if a value does not fit a narrower type; its message is the field
   */
  public static StructVector rows(StructVector rows, List<Column> stored, List<Column> wanted) {
    return stored.equals(wanted)
        ? rows
        : rows.withFields(wanted.stream().map(field -> field(rows, stored, field)).toList());
  }

  /** One such field. */
  public static ValueVector field(StructVector rows, List<Column> stored, Column wanted) {
    for (int i = 0; i < stored.size(); i++) {
      if (stored.get(i).id() == wanted.id()) {
        return values(rows.field(i), stored.get(i).type(), wanted);
      }
    }
    ValueVector nulls = ValueVector.of(wanted.type(), rows.size());
    for (int row = 0; row < rows.size(); row++) {
      nulls.appendNull();
    }
    return nulls;
  }

  /** The same for a vector by itself. */
  public static ValueVector values(ValueVector vector, ColumnType stored, Column wanted) {
    ColumnType type = wanted.type();
    if (stored.equals(type)) {
      return vector;
    } else if (vector instanceof StructVector rows) {
      return rows(rows, stored.children(), type.children());
    } else if (vector instanceof ListVector lists) {
      return lists.withElements(
          stored.kind() == ColumnType.Kind.MAP
              ? rows((StructVector) lists.elements(), stored.children(), type.children())
              : values(lists.elements(), stored.children().get(0).type(), type.children().get(0)));
    } else if (type.kind() == ColumnType.Kind.DECIMAL) {
      return decimals(vector, wanted);
    }
    for (int row = 0; row < vector.size(); row++) {
      if (!vector.isNull(row) && !fits(vector, row, type)) {
        throw new ArithmeticException(wanted.toString());
      }
    }
    return vector;
  }

  private static boolean fits(ValueVector vector, int row, ColumnType type) {
    if (vector instanceof DoubleVector doubles) {
      double value = doubles.get(row);
      return type.kind() == ColumnType.Kind.DOUBLE || Double.compare((float) value, value) == 0;
    }
    long value = ((LongVector) vector).get(row);
    return switch (type.kind()) {
      case TINYINT -> value == (byte) value;
      case SMALLINT -> value == (short) value;
      case INT -> value == (int) value;
      case TIMESTAMP, TIMESTAMP_LTZ -> value % (long) Math.pow(10, 6 - type.precision()) == 0;
      default -> true;
    };
  }

  private static ValueVector decimals(ValueVector vector, Column wanted) {
    ValueVector result = ValueVector.of(wanted.type(), vector.size());
    BigInteger bound = BigInteger.TEN.pow(wanted.type().precision());
    for (int row = 0; row < vector.size(); row++) {
      if (vector.isNull(row)) {
        result.appendNull();
        continue;
      }
      BigInteger unscaled =
          vector instanceof LongVector longs
              ? BigInteger.valueOf(longs.get(row))
              : new BigInteger(((BytesVector) vector).copy(row));
      if (unscaled.abs().compareTo(bound) >= 0) {
        throw new ArithmeticException(wanted.toString());
      } else if (result instanceof LongVector longs) {
        longs.append(unscaled.longValueExact());
      } else {
        ((BytesVector) result).append(unscaled.toByteArray());
      }
    }
    return result;
  }
}
