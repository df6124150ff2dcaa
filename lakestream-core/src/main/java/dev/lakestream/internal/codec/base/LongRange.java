package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.schema.ColumnType;
import java.util.stream.LongStream;

/**
 * The longs that are values of a type. Decoder and encoder share it, so they refuse the same ones.
 *
 * @param step every value is a multiple of it
 */
public record LongRange(long min, long max, long step) {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long SECONDS_PER_DAY = 86_400;
  public static final long MICROS_PER_DAY = SECONDS_PER_DAY * MICROS_PER_SECOND;
  public static final int MICRO_DIGITS = 6;

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10)
          .limit(ColumnType.LONG_DECIMAL_DIGITS + 1)
          .toArray();

  public static LongRange of(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> new LongRange(0, 1, 1);
      case TINYINT -> new LongRange(Byte.MIN_VALUE, Byte.MAX_VALUE, 1);
      case SMALLINT -> new LongRange(Short.MIN_VALUE, Short.MAX_VALUE, 1);
      case INT, DATE -> new LongRange(Integer.MIN_VALUE, Integer.MAX_VALUE, 1);
      case DECIMAL -> {
        long max = powerOfTen(Math.min(type.precision(), ColumnType.LONG_DECIMAL_DIGITS)) - 1;
        yield new LongRange(-max, max, 1);
      }
      // Flink's TIME holds milliseconds whatever precision it declares.
      case TIME -> new LongRange(0, MICROS_PER_DAY - 1, 1000);
      case TIMESTAMP, TIMESTAMP_LTZ ->
          new LongRange(
              Long.MIN_VALUE, Long.MAX_VALUE, powerOfTen(MICRO_DIGITS - type.precision()));
      default -> new LongRange(Long.MIN_VALUE, Long.MAX_VALUE, 1);
    };
  }

  /** The exponent is 0 to 18. */
  public static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  public static Misfit tooFine() {
    return new Misfit("its fraction of a second is finer than the type holds");
  }

  public long checked(long value) {
    if (value < min || value > max) {
      throw Misfit.outOfRange();
    } else if (step != 1 && value % step != 0) {
      throw tooFine();
    }
    return value;
  }
}
