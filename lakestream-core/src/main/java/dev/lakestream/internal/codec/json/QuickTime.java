package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_DAY;
import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_SECOND;
import static dev.lakestream.internal.codec.base.LongRange.MICRO_DIGITS;
import static dev.lakestream.internal.codec.json.JsonBytes.UNSURE;

import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Words;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/** Reads a date, time or timestamp that has a year of four digits, seconds, and no zone but Z. */
final class QuickTime {
  private static final long SEPARATORS = 0x0000ff0000ff0000L;
  private static final int CENTURY_DIGITS = 2;

  private final JsonBytes in;
  private final Kind kind;
  private long micros;

  // A column's dates seldom change from one record to the next.
  private int lastDate = -1;
  private long lastEpochDay;

  QuickTime(JsonBytes in, Kind kind) {
    this.in = in;
    this.kind = kind;
  }

  /** What was last read, in the unit of its vector. */
  long value() {
    return kind == Kind.DATE ? lastEpochDay : micros;
  }

  int read(int start) {
    micros = 0;
    int at = in.peek(start) == '"' ? start + 1 : UNSURE;
    if (at != UNSURE && kind != Kind.TIME) {
      at = date(at);
      if (at != UNSURE && kind != Kind.DATE) {
        in.exact &= in.peek(at) == ' ';
        at = in.peek(at) == ' ' || in.peek(at) == 'T' ? at + 1 : UNSURE;
      }
    }
    if (at != UNSURE && kind != Kind.DATE) {
      at = time(at);
    }
    if (at != UNSURE && kind == Kind.TIMESTAMP_LTZ) {
      at = in.peek(at) == 'Z' ? at + 1 : UNSURE;
    }
    return at != UNSURE && in.peek(at) == '"' ? at + 1 : UNSURE;
  }

  private int date(int start) {
    int parts = threePairs(start + CENTURY_DIGITS, JsonText.ZERO_DATE);
    int millennium = in.peek(start) - '0';
    int hundreds = in.peek(start + 1) - '0';
    if ((parts | millennium | hundreds) < 0 || millennium > 9 || hundreds > 9) {
      return UNSURE;
    }
    int century = millennium * 10 + hundreds;
    int date = century << 24 | parts;
    if (date != lastDate) {
      int year = century * 100 + pair(parts, 0);
      int month = pair(parts, 1);
      int day = pair(parts, 2);
      if (month < 1 || month > 12 || day < 1 || day > Month.of(month).length(Year.isLeap(year))) {
        return UNSURE;
      }
      lastDate = date;
      lastEpochDay = LocalDate.of(year, month, day).toEpochDay();
    }
    micros += lastEpochDay * MICROS_PER_DAY;
    return start + CENTURY_DIGITS + Long.BYTES;
  }

  private int time(int start) {
    int parts = threePairs(start, JsonText.ZERO_TIME);
    if (parts < 0 || pair(parts, 0) > 23 || pair(parts, 1) > 59 || pair(parts, 2) > 59) {
      return UNSURE;
    }
    micros += (pair(parts, 0) * 3600 + pair(parts, 1) * 60 + pair(parts, 2)) * MICROS_PER_SECOND;
    int at = start + Long.BYTES;
    return in.peek(at) == '.' ? fraction(at + 1) : at;
  }

  private int fraction(int start) {
    in.number = 0;
    int at = in.readDigits(start);
    if (at == start || at - start > MICRO_DIGITS) {
      return UNSURE;
    }
    in.exact &= in.peek(at - 1) != '0';
    micros += in.number * LongRange.powerOfTen(MICRO_DIGITS - (at - start));
    return at;
  }

  /** The numbers of text like 23:59:00, one in each byte; or -1 if it is not like {@code zero}. */
  private int threePairs(int at, long zero) {
    long digits = Words.get(in.data, at) ^ zero;
    if (in.end - at < Long.BYTES || (JsonBytes.aboveNine(digits) | (digits & SEPARATORS)) != 0) {
      return -1;
    }
    long pairs = digits * 10 + (digits >>> 8);
    return (int) ((pairs & 0xff) | ((pairs >>> 16) & 0xff00) | ((pairs >>> 32) & 0xff0000));
  }

  private static int pair(int parts, int index) {
    return (parts >>> (Byte.SIZE * index)) & 0xff;
  }
}
