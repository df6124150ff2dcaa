package dev.lakestream.internal.codec.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.vector.BytesVector;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.util.HexFormat;

/** UTF-8 conversions that refuse what they cannot convert, where String's would replace it. */
public final class Utf8 {
  private static final int MAX_KEPT_CHARS = 1 << 16;

  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private CharBuffer kept = CharBuffer.allocate(0);

  /**
   * Decodes as far as the bytes are valid, and leaves them at that position. The result starts at
   * index 0 of its array, and lasts until the next call.
   */
  public CharBuffer decode(ByteBuffer bytes) {
    int length = bytes.remaining();
    if (length > kept.capacity() && length <= MAX_KEPT_CHARS) {
      kept = CharBuffer.allocate(Math.min(2 * length, MAX_KEPT_CHARS));
    }
    CharBuffer chars = length <= kept.capacity() ? kept.clear() : CharBuffer.allocate(length);
    decoder.reset().decode(bytes, chars, true);
    return chars.flip();
  }

  public void check(byte[] data, int start, int length) {
    int allBits = 0;
    for (int at = start; at < start + length; at++) {
      allBits |= data[at];
    }
    if (allBits >= 0) {
      return;
    }
    ByteBuffer bytes = ByteBuffer.wrap(data, start, length);
    decode(bytes);
    if (bytes.hasRemaining()) {
      throw invalid(bytes, start);
    }
  }

  /** Describes where {@link #decode} stopped, in a value that begins at {@code start}. */
  public static Misfit invalid(ByteBuffer bytes, int start) {
    int at = bytes.position();
    byte[] shown = new byte[Math.min(bytes.remaining(), 4)];
    bytes.get(at, shown);
    return new Misfit(
        "invalid UTF-8 at byte " + (at - start) + " (0x" + HexFormat.of().formatHex(shown) + ")");
  }

  public void append(char[] text, int start, int length, BytesVector vector) {
    int target = vector.appendBlank(length);
    byte[] data = vector.data();
    int allBits = 0;
    for (int i = 0; i < length; i++) {
      char c = text[start + i];
      allBits |= c;
      data[target + i] = (byte) c;
    }
    if (allBits >= 0x80) {
      vector.truncate(vector.size() - 1);
      try {
        ByteBuffer bytes = encoder.encode(CharBuffer.wrap(text, start, length));
        vector.append(bytes.array(), bytes.arrayOffset(), bytes.limit());
      } catch (CharacterCodingException e) {
        throw new Misfit("it has an unpaired surrogate");
      }
    }
  }
}
