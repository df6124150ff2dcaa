package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigDecimal;
import java.math.BigInteger;

/** The unscaled values of one decimal type, as big-endian two's complement. For one thread. */
public final class Unscaled {
  private static final int WIDEST = 16;

  private final ColumnType type;
  private final long maxHigh;
  private final long maxLow;
  private long high;
  private long low;

  public Unscaled(ColumnType type) {
    BigInteger max = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
    this.type = type;
    this.maxHigh = max.shiftRight(Long.SIZE).longValue();
    this.maxLow = max.longValue();
  }

  /** Takes the value that these bytes hold, however they are padded. */
  public void load(byte[] data, int start, int length) {
    if (length == 0) {
      throw new Misfit("the decimal has no bytes");
    }
    high = data[start] >> 7;
    low = high;
    for (int at = start; at < start + length; at++) {
      if (high >> 55 != high >> 63) {
        throw Misfit.outOfRange().about("a number of " + length + " bytes", type);
      }
      high = high << 8 | low >>> 56;
      low = low << 8 | (data[at] & 0xff);
    }
    check();
  }

  public void load(ValueVector vector, int row) {
    if (vector instanceof BytesVector bytes) {
      load(bytes.data(), bytes.start(row), bytes.length(row));
    } else {
      low = ((LongVector) vector).get(row);
      high = low >> 63;
      check();
    }
  }

  public void loadUnsigned(long value) {
    high = 0;
    low = value;
  }

  public long toUnsigned() {
    if (high != 0) {
      throw new Misfit(toDecimal() + " is out of range for an unsigned 64-bit integer");
    }
    return low;
  }

  public void appendTo(ValueVector vector) {
    if (vector instanceof BytesVector bytes) {
      int length = shortestLength();
      int start = bytes.appendBlank(length);
      put(bytes.data(), start, length);
    } else {
      ((LongVector) vector).append(low);
    }
  }

  public int shortestLength() {
    long sign = high >> 63;
    int unusedBits =
        high == sign
            ? Long.SIZE + Long.numberOfLeadingZeros(low ^ sign)
            : Long.numberOfLeadingZeros(high ^ sign);
    return (2 * Long.SIZE - unusedBits) / 8 + 1;
  }

  /** {@code length} is no less than the {@link #shortestLength()}. */
  public void write(int length, ByteBuilder out) {
    put(out.reserve(length), out.size(), length);
    out.setSize(out.size() + length);
  }

  public BigDecimal toDecimal() {
    byte[] bytes = new byte[WIDEST];
    put(bytes, 0, WIDEST);
    return new BigDecimal(new BigInteger(bytes), type.scale());
  }

  private void put(byte[] target, int start, int length) {
    for (int i = 0; i < length; i++) {
      long rest = i < Long.BYTES ? low >> (8 * i) : high >> Math.min(8L * (i - Long.BYTES), 63);
      target[start + length - 1 - i] = (byte) rest;
    }
  }

  private void check() {
    long sizeLow = high < 0 ? -low : low;
    long sizeHigh = high < 0 ? ~high + (low == 0 ? 1 : 0) : high;
    int order = Long.compareUnsigned(sizeHigh, maxHigh);
    if (order > 0 || (order == 0 && Long.compareUnsigned(sizeLow, maxLow) > 0)) {
      throw Misfit.outOfRange().about(toDecimal().toPlainString(), type);
    }
  }
}
