package dev.lakestream.internal.vector;

import java.util.Arrays;

/** Floating-point numbers. A float is widened, which loses nothing. */
public final class DoubleVector extends ValueVector {
  private double[] values;

  public DoubleVector(int capacity) {
    values = new double[capacity];
  }

  public double get(int row) {
    return values[row];
  }

  public void append(double value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, grown(size));
    }
    values[size++] = value;
  }

  @Override
  public long sizeInBytes() {
    return (long) Double.BYTES * size;
  }

  @Override
  void appendPlaceholder() {
    append(0);
  }

  @Override
  void appendValueFrom(ValueVector source, int row) {
    append(((DoubleVector) source).get(row));
  }

  @Override
  ValueVector newEmpty(int capacity) {
    return new DoubleVector(capacity);
  }
}
