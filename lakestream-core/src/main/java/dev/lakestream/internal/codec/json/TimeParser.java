package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_SECOND;
import static dev.lakestream.internal.codec.base.LongRange.MICRO_DIGITS;
import static dev.lakestream.internal.codec.base.LongRange.SECONDS_PER_DAY;

import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Misfit;
import java.time.DateTimeException;
import java.time.LocalDate;

/**
 * Reads the ISO and SQL spellings of dates and times. DateTimeFormatter would make a dozen objects
 * for each, and take longer than the whole rest of a record.
 */
final class TimeParser {
  private static final int MAX_OFFSET_MINUTES = 18 * 60;
  private static final int MAX_YEAR_DIGITS = 9;
  private static final char[] NO_TEXT = {};

  private char[] text = NO_TEXT;
  private int at;
  private int end;
  private String example = "";

  /** Days since 1970-01-01. */
  long date(char[] source, int start, int length) {
    begin(source, start, length, "2026-01-31");
    long day = epochDay();
    require(at == end);
    return day;
  }

  /** Microseconds since midnight. */
  long time(char[] source, int start, int length) {
    begin(source, start, length, "23:59:00.5, with no zone");
    long micros = microOfDay();
    require(at == end);
    return micros;
  }

  /** Microseconds since 1970-01-01 00:00, which is in UTC if the text is {@code zoned}. */
  long timestamp(char[] source, int start, int length, boolean zoned) {
    begin(source, start, length, zoned ? "2026-01-31T23:59:00Z" : "2026-01-31 23:59:00");
    long day = epochDay();
    require(accept(' ') || accept('T') || accept('t'));
    long micros = microOfDay();
    boolean hasZone = at < end;
    int offset = hasZone ? offsetSeconds() : 0;
    require(at == end);
    if (hasZone && !zoned) {
      throw new Misfit("it has a zone or offset; leave that out, or declare a TIMESTAMP_LTZ");
    } else if (zoned && !hasZone) {
      throw new Misfit(
          "it is ambiguous without a zone; add Z or an offset, or declare a timestamp with no zone");
    }
    long seconds = day * SECONDS_PER_DAY + micros / MICROS_PER_SECOND - offset;
    // The earliest timestamps lie in a second whose start is out of range: count from its end.
    int borrow = seconds < 0 ? 1 : 0;
    try {
      return Math.addExact(
          Math.multiplyExact(seconds + borrow, MICROS_PER_SECOND),
          micros % MICROS_PER_SECOND - borrow * MICROS_PER_SECOND);
    } catch (ArithmeticException e) {
      throw Misfit.outOfRange();
    }
  }

  private void begin(char[] source, int start, int length, String expected) {
    text = source;
    at = start;
    end = start + length;
    example = expected;
  }

  private long epochDay() {
    boolean negative = accept('-');
    boolean signed = negative || accept('+');
    int year = twoDigits() * 100 + twoDigits();
    for (int digits = 4; signed && digits < MAX_YEAR_DIGITS && atDigit(); digits++) {
      year = year * 10 + digit();
    }
    require(accept('-'));
    int month = twoDigits();
    require(accept('-'));
    int day = twoDigits();
    try {
      return LocalDate.of(negative ? -year : year, month, day).toEpochDay();
    } catch (DateTimeException e) {
      throw new Misfit("there is no such date");
    }
  }

  private long microOfDay() {
    int hour = twoDigits();
    require(accept(':'));
    int minute = twoDigits();
    boolean hasSeconds = accept(':');
    int second = hasSeconds ? twoDigits() : 0;
    long fraction = hasSeconds && accept('.') ? fractionMicros() : 0;
    if (hour > 23 || minute > 59 || second > 59) {
      throw new Misfit("there is no such time of day");
    }
    return (hour * 3600L + minute * 60L + second) * MICROS_PER_SECOND + fraction;
  }

  private long fractionMicros() {
    long micros = digit();
    for (int place = 1; place < MICRO_DIGITS; place++) {
      micros = micros * 10 + (atDigit() ? digit() : 0);
    }
    while (atDigit()) {
      if (digit() != 0) {
        throw LongRange.tooFine();
      }
    }
    return micros;
  }

  private int offsetSeconds() {
    accept(' ');
    if (accept('Z') || accept('z')) {
      return 0;
    } else if (accept('U')) {
      require(accept('T') && accept('C'));
      return 0;
    }
    boolean west = accept('-');
    require(west || accept('+'));
    int hours = twoDigits();
    int minutes = accept(':') || at < end ? twoDigits() : 0;
    if (minutes > 59 || hours * 60 + minutes > MAX_OFFSET_MINUTES) {
      throw new Misfit("there is no such offset");
    }
    return (hours * 60 + minutes) * (west ? -60 : 60);
  }

  private int twoDigits() {
    return digit() * 10 + digit();
  }

  private int digit() {
    require(atDigit());
    return text[at++] - '0';
  }

  private boolean atDigit() {
    return at < end && text[at] >= '0' && text[at] <= '9';
  }

  private boolean accept(char expected) {
    boolean found = at < end && text[at] == expected;
    if (found) {
      at++;
    }
    return found;
  }

  private void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new Misfit("expected text like " + example);
    }
  }
}
