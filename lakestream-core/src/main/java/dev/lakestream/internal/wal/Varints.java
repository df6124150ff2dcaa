package dev.lakestream.internal.wal;

import dev.lakestream.internal.vector.ByteBuilder;

/** Writes numbers seven bits to a byte, low bits first. Kafka's signed ones are zigzag-coded. */
final class Varints {
  static final int MAX_BYTES = 10;

  private Varints() {}

  static int signedSize(long value) {
    return (70 - Long.numberOfLeadingZeros(zigzag(value) | 1)) / 7;
  }

  /** Returns the position after the number. */
  static int putSigned(byte[] target, int position, long value) {
    return putUnsigned(target, position, zigzag(value));
  }

  static void writeSigned(ByteBuilder out, long value) {
    writeUnsigned(out, zigzag(value));
  }

  static void writeUnsigned(ByteBuilder out, long value) {
    out.setSize(putUnsigned(out.reserve(MAX_BYTES), out.size(), value));
  }

  private static int putUnsigned(byte[] target, int position, long value) {
    while ((value & ~0x7FL) != 0) {
      target[position++] = (byte) (value | 0x80);
      value >>>= 7;
    }
    target[position] = (byte) value;
    return position + 1;
  }

  private static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }
}
