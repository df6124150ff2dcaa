package dev.lakestream.internal.vector;

import dev.lakestream.internal.schema.ColumnType;
import java.util.Arrays;

/**
 * A growing column of values. Not safe for use by several threads at once.
 *
 * <table>
 *   <caption>Which vector holds which type</caption>
 *   <tr><td>{@link LongVector}<td>BOOLEAN (0 or 1), integers, DATE, TIME, timestamps, and the unscaled
 *       value of a DECIMAL of up to 18 digits
 *   <tr><td>{@link DoubleVector}<td>FLOAT, DOUBLE
 *   <tr><td>{@link BytesVector}<td>STRING (UTF-8), BYTES, and the unscaled value of a wider DECIMAL
 *       (big-endian two's complement, of any length)
 *   <tr><td>{@link StructVector}<td>ROW
 *   <tr><td>{@link ListVector}<td>ARRAY; MAP, whose elements are structs of key and value
 * </table>
 */
public abstract sealed class ValueVector
    permits LongVector, DoubleVector, BytesVector, StructVector, ListVector {
  private static final boolean[] NO_NULLS = {};

  // Reaches only as far as the last null, so appending a value never touches it.
  private boolean[] nulls = NO_NULLS;
  private int nullCount;
  int size;

  /** An empty vector for the type, with room for {@code capacity} values before it grows. */
  public static ValueVector of(ColumnType type, int capacity) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ ->
          new LongVector(capacity);
      case DECIMAL ->
          type.precision() <= ColumnType.LONG_DECIMAL_DIGITS
              ? new LongVector(capacity)
              : new BytesVector(capacity);
      case FLOAT, DOUBLE -> new DoubleVector(capacity);
      case STRING, BYTES -> new BytesVector(capacity);
      case ROW -> StructVector.of(type.children(), capacity);
      case ARRAY -> new ListVector(of(type.children().get(0).type(), 0), capacity);
      case MAP -> new ListVector(StructVector.of(type.children(), 0), capacity);
    };
  }

  public final int size() {
    return size;
  }

  public final int nullCount() {
    return nullCount;
  }

  public final boolean isNull(int row) {
    return row < nulls.length && nulls[row];
  }

  public final void appendNull() {
    if (size >= nulls.length) {
      nulls = Arrays.copyOf(nulls, grown(size));
    }
    nulls[size] = true;
    nullCount++;
    appendPlaceholder();
  }

  public final void appendNulls(int count) {
    if (size + count > nulls.length) {
      nulls = Arrays.copyOf(nulls, Math.max(size + count, grown(size)));
    }
    Arrays.fill(nulls, size, size + count, true);
    nullCount += count;
    for (int i = 0; i < count; i++) {
      appendPlaceholder();
    }
  }

  /** Copies one value from a vector of the same type. */
  public final void appendFrom(ValueVector source, int row) {
    if (source.isNull(row)) {
      appendNull();
    } else {
      appendValueFrom(source, row);
    }
  }

  /** Keeps the first {@code newSize} values. A nested value that was left unfinished goes too. */
  public final void truncate(int newSize) {
    for (int row = newSize; nullCount > 0 && row < Math.min(size, nulls.length); row++) {
      if (nulls[row]) {
        nulls[row] = false;
        nullCount--;
      }
    }
    release(newSize);
    size = newSize;
  }

  /** A copy of the values at these rows. */
  public final ValueVector select(int[] rows) {
    ValueVector selected = newEmpty(rows.length);
    for (int row : rows) {
      selected.appendFrom(this, row);
    }
    return selected;
  }

  final void shareNullsOf(ValueVector other) {
    nulls = other.nulls;
    nullCount = other.nullCount;
  }

  abstract ValueVector newEmpty(int capacity);

  /** Roughly how much memory the values take. */
  public abstract long sizeInBytes();

  abstract void appendPlaceholder();

  abstract void appendValueFrom(ValueVector source, int row);

  /** Lets go of what the values from {@code newSize} on hold outside this vector's own slots. */
  void release(int newSize) {}

  static int grown(int length) {
    return Math.max(16, length * 2);
  }
}
