package dev.lakestream.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.codec.base.Words;
import dev.lakestream.internal.vector.ByteBuilder;
import java.util.Arrays;

/** Fixed text. Most are short, and so are matched or written as two words, with no loop. */
final class Literal {
  static final Literal NULL = new Literal("null".getBytes(UTF_8));
  static final Literal TRUE = new Literal("true".getBytes(UTF_8));
  static final Literal FALSE = new Literal("false".getBytes(UTF_8));

  private static final int SHORT = 2 * Long.BYTES;

  private final byte[] text;
  private final int length;
  private final long first;
  private final long second;
  private final long firstMask;
  private final long secondMask;

  private Literal(byte[] text) {
    byte[] mask = new byte[text.length];
    Arrays.fill(mask, (byte) -1);
    this.text = text;
    this.length = text.length;
    this.first = Words.get(text, 0);
    this.second = Words.get(text, Long.BYTES);
    this.firstMask = Words.get(mask, 0);
    this.secondMask = Words.get(mask, Long.BYTES);
  }

  /** A field's name in quotes, and the colon. */
  static Literal label(String name) {
    byte[] text = name.getBytes(UTF_8);
    ByteBuilder label = new ByteBuilder(0);
    label.write('"');
    JsonText.escaped(text, 0, text.length, label);
    label.write('"');
    label.write(':');
    return new Literal(label.toArray());
  }

  int length() {
    return length;
  }

  boolean isAt(byte[] data, int at, int end) {
    return length <= end - at
        && (Words.get(data, at) & firstMask) == first
        && (Words.get(data, at + Long.BYTES) & secondMask) == second
        && (length <= SHORT || Words.equal(text, SHORT, data, at + SHORT, length - SHORT));
  }

  void write(ByteBuilder out) {
    if (length > SHORT) {
      out.write(text);
      return;
    }
    byte[] target = out.reserve(SHORT);
    int at = out.size();
    Words.set(target, at, first);
    Words.set(target, at + Long.BYTES, second);
    out.setSize(at + length);
  }
}
