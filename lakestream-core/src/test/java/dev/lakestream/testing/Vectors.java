package dev.lakestream.testing;

import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Vectors as plain values, which assertions can compare and print. */
public final class Vectors {
  private Vectors() {}

  /**
   * Null, a Long, a Double, a String of hex digits for any bytes, or a List of a row's fields or of
   * a list's elements. A wide decimal is bytes, so two that are padded differently are not equal.
   */
  public static Object toJava(ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof LongVector longs) {
      return longs.get(row);
    } else if (vector instanceof DoubleVector doubles) {
      return doubles.get(row);
    } else if (vector instanceof BytesVector bytes) {
      return HexFormat.of().formatHex(bytes.copy(row));
    } else if (vector instanceof StructVector rows) {
      return IntStream.range(0, rows.fieldCount())
          .mapToObj(field -> toJava(rows.field(field), row))
          .toList();
    }
    ListVector lists = (ListVector) vector;
    return range(lists.elements(), lists.start(row), lists.length(row));
  }

  /** Every value of the vector. */
  public static List<Object> toJava(ValueVector vector) {
    return range(vector, 0, vector.size());
  }

  private static List<Object> range(ValueVector vector, int start, int length) {
    return IntStream.range(start, start + length).mapToObj(row -> toJava(vector, row)).toList();
  }
}
