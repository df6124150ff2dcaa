package dev.lakestream.internal.vector;

import java.util.Arrays;

/** Whole numbers, and every type that is stored as one. */
public final class LongVector extends ValueVector {
  private long[] values;

  public LongVector(int capacity) {
    values = new long[capacity];
  }

  /** A vector that holds one value {@code count} times. */
  public static LongVector repeating(long value, int count) {
    LongVector vector = new LongVector(count);
    Arrays.fill(vector.values, value);
    vector.size = count;
    return vector;
  }

  public long get(int row) {
    return values[row];
  }

  public void append(long value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, grown(size));
    }
    values[size++] = value;
  }

  /** Appends values for the caller to fill in, and returns where they start in {@link #data()}. */
  public int appendBlank(int count) {
    int start = size;
    size = Math.addExact(start, count);
    if (size > values.length) {
      values = Arrays.copyOf(values, Math.max(size, grown(start)));
    }
    return start;
  }

  /** The array that holds the values, from 0 to {@link #size()}. An append may replace it. */
  public long[] data() {
    return values;
  }

  @Override
  public long sizeInBytes() {
    return (long) Long.BYTES * size;
  }

  @Override
  void appendPlaceholder() {
    append(0);
  }

  @Override
  void appendValueFrom(ValueVector source, int row) {
    append(((LongVector) source).get(row));
  }

  @Override
  ValueVector newEmpty(int capacity) {
    return new LongVector(capacity);
  }
}
