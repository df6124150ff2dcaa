package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.base.Words.EACH_BYTE;
import dev.lakestream.internal.codec.base.Words;
import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_DAY;
import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_SECOND;
import static dev.lakestream.internal.codec.base.LongRange.MICRO_DIGITS;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.vector.ByteBuilder;
import java.time.LocalDate;

/** The stored spellings of scalars, without their quotes. They must never change. */
public final class JsonText {
  static final String SHORT_ESCAPED = "\"\\\b\f\n\r\t";
  static final String SHORT_ESCAPES = "\"\\bfnrt";

  private static final int LONGEST_LONG = 20;
  private static final String HEX_DIGITS = "0123456789ABCDEF";

  private JsonText() {}

  public static void integer(long value, ByteBuilder out) {
    out.setSize(NumberOutput.outputLong(value, out.reserve(LONGEST_LONG), out.size()));
  }

  public static void decimal(long unscaled, int scale, ByteBuilder out) {
    if (unscaled < 0) {
      out.write('-');
    }
    long one = LongRange.powerOfTen(scale);
    long magnitude = Math.abs(unscaled);
    integer(magnitude / one, out);
    if (scale > 0) {
      out.write('.');
      digits(magnitude % one, scale, out);
    }
  }

  static void date(long epochDay, ByteBuilder out) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    int year = date.getYear();
    if (year < 0 || year > 9999) {
      out.write(year < 0 ? '-' : '+');
    }
    if (Math.abs(year) > 9999) {
      integer(Math.abs(year), out);
    } else {
      digits(Math.abs(year), 4, out);
    }
    out.write('-');
    digits(date.getMonthValue(), 2, out);
    out.write('-');
    digits(date.getDayOfMonth(), 2, out);
  }

  static void time(long microOfDay, ByteBuilder out) {
    long seconds = microOfDay / MICROS_PER_SECOND;
    digits(seconds / 3600, 2, out);
    out.write(':');
    digits(seconds / 60 % 60, 2, out);
    out.write(':');
    digits(seconds % 60, 2, out);
    long fraction = microOfDay % MICROS_PER_SECOND;
    if (fraction != 0) {
      int width = MICRO_DIGITS;
      for (; fraction % 10 == 0; width--) {
        fraction /= 10;
      }
      out.write('.');
      digits(fraction, width, out);
    }
  }

  static void timestamp(long micros, ByteBuilder out) {
    date(Math.floorDiv(micros, MICROS_PER_DAY), out);
    out.write(' ');
    time(Math.floorMod(micros, MICROS_PER_DAY), out);
  }

  /** Escapes only what JSON demands. Returns whether all of the text was ASCII. */
  public static boolean escaped(byte[] text, int start, int length, ByteBuilder out) {
    int end = start + length;
    int written = start;
    int allBits = 0;
    for (int at = start; at < end; at++) {
      int b = text[at] & 0xff;
      allBits |= b;
      if (b < ' ' || b == '"' || b == '\\') {
        out.write(text, written, at - written);
        escape(b, out);
        written = at + 1;
      }
    }
    out.write(text, written, end - written);
    return allBits < 0x80;
  }

  /** Where the first byte is that needs an escape or is not ASCII; or {@code end}. */
  static int plainEnd(byte[] text, int start, int end) {
    // Not a counted loop, which the compiler would prepare for more turns than most strings take.
    for (int at = start; ; at += Long.BYTES) {
      long word = Words.get(text, at);
      // A byte that is below what is taken from it gets its top bit set. What it borrows can mark
      // only later bytes wrongly.
      long control = word - ' ' * EACH_BYTE;
      long quote = (word ^ ('"' * EACH_BYTE)) - EACH_BYTE;
      long backslash = (word ^ ('\\' * EACH_BYTE)) - EACH_BYTE;
      long marks = (word | control | quote | backslash) & (0x80 * EACH_BYTE);
      if (marks != 0 || end - at <= Long.BYTES) {
        return Math.min(end, at + (Long.numberOfTrailingZeros(marks) >>> 3));
      }
    }
  }

  private static void escape(int character, ByteBuilder out) {
    out.write('\\');
    int index = SHORT_ESCAPED.indexOf(character);
    if (index >= 0) {
      out.write(SHORT_ESCAPES.charAt(index));
    } else {
      out.write('u');
      for (int shift = 12; shift >= 0; shift -= 4) {
        out.write(HEX_DIGITS.charAt((character >> shift) & 0xf));
      }
    }
  }

  private static void digits(long value, int width, ByteBuilder out) {
    byte[] target = out.reserve(width);
    int start = out.size();
    long rest = value;
    for (int at = start + width - 1; at >= start; at--) {
      target[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    out.setSize(start + width);
  }
}
