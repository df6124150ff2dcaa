package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.vector.BytesVector;

/**
 * Reads decimal text exactly. Unlike BigDecimal it allocates nothing, and it refuses a huge
 * exponent or digit string by counting digits, before any arithmetic.
 */
public final class NumberParser {
  private static final int LONG_DIGITS = 19;

  /** Larger than any count of digits, so exponents beyond it all have the same outcome. */
  private static final long EXPONENT_CAP = 1L << 40;

  private static final char[] NO_TEXT = {};

  // The scanned number is its significant digits, text[first, last], times ten to the power.
  private char[] text = NO_TEXT;
  private boolean negative;
  private int first;
  private int last;
  private int digits;
  private long power;

  /** Returns false unless the text is a number. JSON's forms count, and +1, 01, 1. and .1 too. */
  public boolean scan(char[] source, int start, int length) {
    text = source;
    int end = start + length;
    negative = length > 0 && text[start] == '-';
    int begin = afterSign(start, end);
    int point = afterDigits(begin, end);
    boolean hasPoint = point < end && text[point] == '.';
    int stop = hasPoint ? afterDigits(point + 1, end) : point;
    power = 0;
    if (stop - begin == (hasPoint ? 1 : 0) || (stop < end && !scanExponent(stop, end))) {
      return false;
    }
    first = begin;
    while (first < stop && text[first] <= '0') {
      first++;
    }
    last = stop - 1;
    while (last >= first && text[last] <= '0') {
      last--;
    }
    digits = last - first + (first < point && point < last ? 0 : 1);
    power += last < point ? point - last - 1 : point - last;
    return true;
  }

  public long integer() {
    if (digits == 0) {
      return 0;
    } else if (power < 0) {
      throw new Misfit("it has a fraction");
    } else if (digits + power > LONG_DIGITS) {
      throw Misfit.outOfRange();
    }
    long value = signed((int) power);
    // Nineteen digits stay below 2^64, so an overflow always shows in the sign.
    if ((value < 0) != negative) {
      throw Misfit.outOfRange();
    }
    return value;
  }

  /** The unscaled value of a decimal that fits a long. */
  public long unscaled(int precision, int scale) {
    return signed(zerosToAdd(precision, scale));
  }

  /** Appends the unscaled value of a decimal of up to 38 digits, in the fewest bytes. */
  public void appendWide(int precision, int scale, BytesVector vector) {
    int zeros = zerosToAdd(precision, scale);
    long high = 0;
    long low = 0;
    for (int at = first; at <= last + zeros; at++) {
      int digit = at <= last ? text[at] - '0' : 0;
      if (digit >= 0) {
        long tenfold = low * 10;
        high = high * 10 + Math.multiplyHigh(low, 10) + (low < 0 ? 10 : 0);
        low = tenfold + digit;
        high += Long.compareUnsigned(low, tenfold) < 0 ? 1 : 0;
      }
    }
    if (negative) {
      high = low == 0 ? -high : ~high;
      low = -low;
    }
    long sign = high >> 63;
    int bits =
        high == sign
            ? Long.SIZE - Long.numberOfLeadingZeros(low ^ sign)
            : 2 * Long.SIZE - Long.numberOfLeadingZeros(high ^ sign);
    int length = bits / Byte.SIZE + 1;
    int target = vector.appendBlank(length);
    for (int i = 0; i < length; i++) {
      long half = i < Long.BYTES ? low : high;
      vector.data()[target + length - 1 - i] = (byte) (half >> (i % Long.BYTES * Byte.SIZE));
    }
  }

  private int zerosToAdd(int precision, int scale) {
    long zeros = digits == 0 ? 0 : power + scale;
    if (zeros < 0) {
      throw new Misfit("it would need rounding");
    } else if (digits + zeros > precision) {
      throw new Misfit("it has too many digits");
    }
    return (int) zeros;
  }

  private long signed(int zeros) {
    long value = 0;
    for (int at = first; at <= last; at++) {
      if (text[at] != '.') {
        value = value * 10 + (text[at] - '0');
      }
    }
    return (negative ? -value : value) * LongRange.powerOfTen(zeros);
  }

  private boolean scanExponent(int marker, int end) {
    int begin = afterSign(marker + 1, end);
    if ((text[marker] | 0x20) != 'e' || begin == end || afterDigits(begin, end) < end) {
      return false;
    }
    for (int at = begin; at < end; at++) {
      power = Math.min(power * 10 + (text[at] - '0'), EXPONENT_CAP);
    }
    power = text[marker + 1] == '-' ? -power : power;
    return true;
  }

  private int afterSign(int at, int end) {
    return at < end && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
  }

  private int afterDigits(int from, int end) {
    int at = from;
    while (at < end && text[at] >= '0' && text[at] <= '9') {
      at++;
    }
    return at;
  }
}
