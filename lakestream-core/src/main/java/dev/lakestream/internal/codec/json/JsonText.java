package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_DAY;
import static dev.lakestream.internal.codec.base.LongRange.MICROS_PER_SECOND;
import static dev.lakestream.internal.codec.base.Words.EACH_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Words;
import dev.lakestream.internal.vector.ByteBuilder;
import java.time.LocalDate;

/** The stored spellings of scalars, without their quotes. They must never change. */
public final class JsonText {
  static final String SHORT_ESCAPED = "\"\\\b\f\n\r\t";
  static final String SHORT_ESCAPES = "\"\\bfnrt";
  static final long ZERO_DATE = Words.get("00-00-00".getBytes(US_ASCII), 0);
  static final long ZERO_TIME = Words.get("00:00:00".getBytes(US_ASCII), 0);

  private static final long ZEROS = '0' * EACH_BYTE;
  private static final long WORD_OF_DIGITS = 100_000_000;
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
    word(threePairs(0, date.getMonthValue(), date.getDayOfMonth(), ZERO_DATE) >>> 16, 6, out);
  }

  static void time(long microOfDay, ByteBuilder out) {
    int seconds = (int) (microOfDay / MICROS_PER_SECOND);
    word(threePairs(seconds / 3600, seconds / 60 % 60, seconds % 60, ZERO_TIME), Long.BYTES, out);
    long fraction = microOfDay % MICROS_PER_SECOND;
    if (fraction != 0) {
      long digits = eightDigits(fraction * 100);
      out.write('.');
      word(digits | ZEROS, Long.BYTES - Long.numberOfLeadingZeros(digits) / Byte.SIZE, out);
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
    int plainEnd = plainEnd(text, start, end);
    out.write(text, start, plainEnd - start);
    return plainEnd == end || escapeRest(text, plainEnd, end, out);
  }

  private static boolean escapeRest(byte[] text, int start, int end, ByteBuilder out) {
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
      long marks = (word | control | quote | backslash) & Words.TOP_BITS;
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

  /** The value has at most {@code width} digits, and gets zeros in front. */
  private static void digits(long value, int width, ByteBuilder out) {
    if (width > Long.BYTES) {
      digits(value / WORD_OF_DIGITS, width - Long.BYTES, out);
      digits(value % WORD_OF_DIGITS, Long.BYTES, out);
    } else {
      word((eightDigits(value) | ZEROS) >>> (Long.SIZE - Byte.SIZE * width), width, out);
    }
  }

  /** One digit in each byte. It divides all parts of a word at once, by multiplying. */
  private static long eightDigits(long value) {
    long fours = value / 10_000 | (value % 10_000) << 32;
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000007f0000007fL;
    return splitPairs(hundreds | (fours - hundreds * 100) << 16, 0x000f000f000f000fL);
  }

  /** Text like 23:59:00, with the separators that {@code zero} has. */
  private static long threePairs(long first, long second, long third, long zero) {
    return splitPairs(first | second << 24 | third << 48, 0x000f00000f00000fL) | zero;
  }

  /** Turns each number below 100, at the places in the mask, into its two digits. */
  private static long splitPairs(long pairs, long mask) {
    long tens = ((pairs * 103) >>> 10) & mask;
    return tens | (pairs - tens * 10) << 8;
  }

  private static void word(long text, int length, ByteBuilder out) {
    Words.set(out.reserve(Long.BYTES), out.size(), text);
    out.setSize(out.size() + length);
  }
}
