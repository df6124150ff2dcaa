package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;

/** Checks the numbers of one column type on their way to and from a binary format. */
public final class Numbers {
  private final ColumnType type;
  private final LongRange range;
  private final long unit;

  /** {@code unit} is what the vector holds for a 1 in the bytes: 1000 where they count millis. */
  public Numbers(ColumnType type, long unit) {
    this.type = type;
    this.range = LongRange.of(type);
    this.unit = unit;
  }

  public long toVector(long written) {
    try {
      long value = written * unit;
      if (unit != 1 && Math.multiplyHigh(written, unit) != value >> 63) {
        throw Misfit.outOfRange();
      }
      return range.checked(value);
    } catch (Misfit misfit) {
      throw misfit.about(Long.toString(written), type);
    }
  }

  public long fromVector(long value) {
    try {
      range.checked(value);
    } catch (Misfit misfit) {
      throw misfit.about(Long.toString(value), type);
    }
    return unit == 1 ? value : value / unit;
  }

  /** Every NaN gives the same bits, since a NaN's own need not survive in a table. */
  public static int floatBits(double value) {
    if (Double.compare((float) value, value) != 0) {
      throw new Misfit("it would need rounding")
          .about(Double.toString(value), ColumnType.of(Kind.FLOAT));
    }
    return Float.floatToIntBits((float) value);
  }
}
