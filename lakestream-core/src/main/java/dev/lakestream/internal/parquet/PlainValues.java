package dev.lakestream.internal.parquet;

import dev.lakestream.internal.codec.base.Words;
import dev.lakestream.internal.vector.ByteBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Values of one column in Parquet's plain encoding, except that a boolean takes a whole byte. */
final class PlainValues {
  private final PrimitiveType type;
  private final ByteBuilder bytes = new ByteBuilder(0);

  /** Zero for byte strings, each of which starts with its length. */
  private final int width;

  private int count;

  PlainValues(PrimitiveType type) {
    this.type = type;
    this.width =
        switch (type.getPrimitiveTypeName()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          default -> type.getTypeLength();
        };
  }

  int count() {
    return count;
  }

  int sizeInBytes() {
    return bytes.size();
  }

  byte[] array() {
    return bytes.array();
  }

  /** How many bytes the value that starts there takes. */
  int lengthAt(int at) {
    return width > 0 ? width : Integer.BYTES + (int) Words.get(bytes.array(), at);
  }

  void clear() {
    bytes.setSize(0);
    count = 0;
  }

  /** Adds a boolean or a number, given as its bits. */
  void addBits(long bits) {
    Words.set(bytes.reserve(Long.BYTES), bytes.size(), bits);
    bytes.setSize(bytes.size() + width);
    count++;
  }

  void addLongs(long[] longs, int from, int until) {
    int length = Long.BYTES * (until - from);
    ByteBuffer.wrap(bytes.reserve(length), bytes.size(), length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .put(longs, from, until - from);
    bytes.setSize(bytes.size() + length);
    count += until - from;
  }

  void addString(byte[] data, int start, int length) {
    Words.set(bytes.reserve(Long.BYTES), bytes.size(), length);
    bytes.setSize(bytes.size() + Integer.BYTES);
    addEncoded(data, start, length);
  }

  void addEncoded(byte[] data, int start, int length) {
    bytes.write(data, start, length);
    count++;
  }

  /** Valid until the next change. */
  BytesInput encoded() {
    if (type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN) {
      return BytesInput.from(bytes.array(), 0, bytes.size());
    }
    byte[] bits = new byte[(count + 7) >>> 3];
    for (int i = 0; i < count; i++) {
      bits[i >>> 3] |= (byte) (bytes.array()[i] << (i & 7));
    }
    return BytesInput.from(bits);
  }

  /** Their bounds. */
  Statistics<?> statistics() {
    Statistics<?> bounds = Statistics.createStats(type);
    if (count > 0) {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN, INT32, INT64 -> boundWholeNumbers(bounds);
        case BINARY -> boundStrings(bounds);
        default -> boundOneByOne(bounds);
      }
    }
    return bounds;
  }

  private void boundWholeNumbers(Statistics<?> bounds) {
    int unused = Long.SIZE - Byte.SIZE * width;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value = (Words.get(bytes.array(), i * width) << unused) >> unused;
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    for (long bound : new long[] {min, max}) {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> bounds.updateStats(bound != 0);
        case INT32 -> bounds.updateStats((int) bound);
        default -> bounds.updateStats(bound);
      }
    }
  }

  private void boundStrings(Statistics<?> bounds) {
    int min = 0;
    int max = 0;
    long minPrefix = prefixAt(0);
    long maxPrefix = minPrefix;
    for (int at = 0; at < bytes.size(); at += lengthAt(at)) {
      long prefix = prefixAt(at);
      if (prefix < minPrefix || (prefix == minPrefix && compare(at, min) < 0)) {
        min = at;
        minPrefix = prefix;
      } else if (prefix > maxPrefix || (prefix == maxPrefix && compare(at, max) > 0)) {
        max = at;
        maxPrefix = prefix;
      }
    }
    for (int at : new int[] {min, max}) {
      bounds.updateStats(
          Binary.fromReusedByteArray(
              bytes.array(), at + Integer.BYTES, lengthAt(at) - Integer.BYTES));
    }
  }

  /** A string's first eight bytes as a number that sorts as they do. */
  private long prefixAt(int at) {
    int length = lengthAt(at) - Integer.BYTES;
    long first = length == 0 ? 0 : Words.get(bytes.array(), at + Integer.BYTES, length);
    return Long.reverseBytes(first) ^ Long.MIN_VALUE;
  }

  private int compare(int one, int other) {
    byte[] data = bytes.array();
    return Arrays.compareUnsigned(
        data,
        one + Integer.BYTES,
        one + lengthAt(one),
        data,
        other + Integer.BYTES,
        other + lengthAt(other));
  }

  private void boundOneByOne(Statistics<?> bounds) {
    byte[] data = bytes.array();
    for (int at = 0; at < bytes.size(); at += width) {
      switch (type.getPrimitiveTypeName()) {
        case FLOAT -> bounds.updateStats(Float.intBitsToFloat((int) Words.get(data, at)));
        case DOUBLE -> bounds.updateStats(Double.longBitsToDouble(Words.get(data, at)));
        default -> bounds.updateStats(Binary.fromReusedByteArray(data, at, width));
      }
    }
  }
}
