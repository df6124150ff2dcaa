package dev.lakestream.internal.codec.json;

import static dev.lakestream.internal.codec.base.Words.EACH_BYTE;

import dev.lakestream.internal.codec.base.LongRange;
import dev.lakestream.internal.codec.base.Utf8;
import dev.lakestream.internal.codec.base.Words;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;

/**
 * The bytes of the record that {@link QuickDecoder} is at, and JSON's grammar on them.
 *
 * <p>Here and in its callers, a method that reads something takes the position where that starts.
 * It returns the position after it, or {@link #UNSURE}, which is no position to go on from.
 */
final class JsonBytes {
  static final int UNSURE = -1;

  private static final int MAX_SKIPPED_DEPTH = 32;
  private static final byte[] NO_BYTES = {};

  private final Utf8 utf8 = new Utf8();

  byte[] data = NO_BYTES;
  int end;

  /** Whether all that was read so far is spelled as the encoder spells it. */
  boolean exact;

  /** What {@link #readDigits} adds its digits to. */
  long number;

  void release() {
    data = NO_BYTES;
  }

  /** Zero past the end, which no rule takes. */
  int peek(int at) {
    return at < end ? data[at] : 0;
  }

  boolean has(Literal text, int at) {
    return text.isAt(data, at, end);
  }

  /** Never unsure. */
  int skipSpace(int at) {
    return peek(at) > ' ' ? at : skipAnySpace(at);
  }

  // Apart, because a loop costs even where it never runs.
  private int skipAnySpace(int start) {
    int at = start;
    for (; isSpace(peek(at)); at++) {
      exact = false;
    }
    return at;
  }

  private static boolean isSpace(int b) {
    return b == ' ' || b == '\n' || b == '\r' || b == '\t';
  }

  /** A sign such as a colon, with any space before it. */
  int skipSign(char sign, int from) {
    int at = skipSpace(from);
    return peek(at) == sign ? at + 1 : UNSURE;
  }

  /** A string whose bytes are its value, as most are. Invalid UTF-8 is thrown as a misfit. */
  int skipUnescapedString(int start) {
    if (peek(start) != '"') {
      return UNSURE;
    }
    int at = skipUnescaped(start + 1);
    return peek(at) == '"' ? at + 1 : UNSURE;
  }

  /** The same for any string. */
  int skipString(int start) {
    int at = peek(start) == '"' ? start + 1 : UNSURE;
    while (at != UNSURE) {
      at = skipUnescaped(at);
      if (peek(at) == '"') {
        return at + 1;
      }
      at = peek(at) == '\\' ? skipEscape(at) : UNSURE;
    }
    return UNSURE;
  }

  /** Goes as far as the next quote, escape or control character. Never unsure. */
  private int skipUnescaped(int start) {
    int at = JsonText.plainEnd(data, start, end);
    return peek(at) < 0 ? skipNonAscii(at) : at;
  }

  private int skipEscape(int at) {
    int letter = peek(at + 1);
    if (letter != 'u') {
      return letter == '/' || JsonText.SHORT_ESCAPES.indexOf(letter) >= 0 ? at + 2 : UNSURE;
    }
    for (int digit = at + 2; digit < at + 6; digit++) {
      if (!HexFormat.isHexDigit(peek(digit))) {
        return UNSURE;
      }
    }
    return at + 6;
  }

  private int skipNonAscii(int start) {
    int at = start;
    for (int b = peek(at); b < 0 || (b >= ' ' && b != '"' && b != '\\'); b = peek(at)) {
      at++;
    }
    utf8.check(data, start, at - start);
    return at;
  }

  int skipValue(int at) {
    return skipValue(at, 0);
  }

  private int skipValue(int at, int depth) {
    return switch (peek(at)) {
      case '"' -> skipString(at);
      case '{' -> skipMembers(at, '}', depth);
      case '[' -> skipMembers(at, ']', depth);
      case 't' -> skipWord(Literal.TRUE, at);
      case 'f' -> skipWord(Literal.FALSE, at);
      case 'n' -> skipWord(Literal.NULL, at);
      default -> skipNumber(at);
    };
  }

  int skipWord(Literal word, int at) {
    return has(word, at) ? at + word.length() : UNSURE;
  }

  private int skipMembers(int start, char closing, int depth) {
    int at = skipSpace(start + 1);
    if (peek(at) == closing) {
      return at + 1;
    }
    while (depth < MAX_SKIPPED_DEPTH) {
      if (closing == '}' && (at = skipName(at)) == UNSURE) {
        return UNSURE;
      } else if ((at = skipValue(skipSpace(at), depth + 1)) == UNSURE) {
        return UNSURE;
      }
      at = skipSpace(at);
      if (peek(at) != ',') {
        return skipSign(closing, at);
      }
      at = skipSpace(at + 1);
    }
    return UNSURE;
  }

  private int skipName(int start) {
    int at = skipString(start);
    return at == UNSURE ? UNSURE : skipSign(':', at);
  }

  private int skipNumber(int start) {
    int at = peek(start) == '-' ? start + 1 : start;
    at = peek(at) == '0' ? at + 1 : skipDigits(at);
    if (at != UNSURE && peek(at) == '.') {
      at = skipDigits(at + 1);
    }
    if (at != UNSURE && (peek(at) == 'e' || peek(at) == 'E')) {
      at = skipDigits(peek(at + 1) == '+' || peek(at + 1) == '-' ? at + 2 : at + 1);
    }
    return at;
  }

  private int skipDigits(int start) {
    int at = readDigits(start);
    return at == start ? UNSURE : at;
  }

  /** Reads any digits, eight at a time, onto the end of {@link #number}. Never unsure. */
  int readDigits(int start) {
    int at = start;
    while (true) {
      long digits = Words.get(data, at) ^ ('0' * EACH_BYTE);
      int count = Math.min(Long.numberOfTrailingZeros(aboveNine(digits)) >>> 3, end - at);
      if (count <= 0) {
        return at;
      }
      // With zeros in front, join neighbours into numbers of two, four and eight digits.
      digits <<= Long.SIZE - Byte.SIZE * count;
      digits = (digits * 10 + (digits >>> 8)) & 0x00ff00ff00ff00ffL;
      digits = (digits * 100 + (digits >>> 16)) & 0x0000ffff0000ffffL;
      digits = (digits * 10_000 + (digits >>> 32)) & 0xffffffffL;
      number = number * LongRange.powerOfTen(count) + digits;
      at += count;
      if (count < Long.BYTES) {
        return at;
      }
    }
  }

  /** Sets the top bit of the first byte that is above nine, and of none before it. */
  static long aboveNine(long word) {
    return (word | (word + (0x80 - 10) * EACH_BYTE)) & Words.TOP_BITS;
  }

  /**
   * What a string says, or any other value as it is written. The value must have been skipped,
   * which checks it. The result starts at index 0 of its array, and lasts until the next call.
   */
  CharBuffer text(int start, int stop) {
    if (data[start] != '"') {
      return utf8.decode(ByteBuffer.wrap(data, start, stop - start));
    }
    CharBuffer text = utf8.decode(ByteBuffer.wrap(data, start + 1, stop - start - 2));
    char[] chars = text.array();
    int length = 0;
    for (int at = 0; at < text.limit(); ) {
      char c = chars[at++];
      if (c == '\\' && (c = chars[at++]) != '/') {
        if (c == 'u') {
          c = (char) HexFormat.fromHexDigits(text, at, at + 4);
          at += 4;
        } else {
          c = JsonText.SHORT_ESCAPED.charAt(JsonText.SHORT_ESCAPES.indexOf(c));
        }
      }
      chars[length++] = c;
    }
    return text.limit(length);
  }
}
