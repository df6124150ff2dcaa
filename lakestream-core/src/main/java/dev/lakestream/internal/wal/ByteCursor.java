package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import java.nio.ByteBuffer;

/** Reads stored bytes in order, and reports any step past their end as damage. */
final class ByteCursor {
  private final String subject;
  private final byte[] data;
  private final int end;
  private int position;

  /** The subject names the bytes in errors, such as "an LZ4 frame". */
  ByteCursor(String subject, byte[] data, int start, int length) {
    this.subject = subject;
    this.data = data;
    this.position = start;
    this.end = start + length;
  }

  int position() {
    return position;
  }

  int remaining() {
    return end - position;
  }

  /** Passes over bytes, and returns where they start. */
  int take(long length) {
    if (length < 0 || length > end - position) {
      throw CORRUPT.error("%s needs %d bytes where %d remain", subject, length, end - position);
    }
    int start = position;
    position += (int) length;
    return start;
  }

  byte int8() {
    if (position == end) {
      throw CORRUPT.error("%s is cut short", subject);
    }
    return data[position++];
  }

  /** Big-endian. */
  int int32() {
    return ByteBuffer.wrap(data).getInt(take(Integer.BYTES));
  }

  /** Big-endian. */
  long int64() {
    return ByteBuffer.wrap(data).getLong(take(Long.BYTES));
  }

  long unsignedVarint() {
    byte first = int8();
    if (first >= 0) {
      return first;
    }
    long value = first & 0x7F;
    for (int shift = 7; shift < Long.SIZE; shift += 7) {
      byte next = int8();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw CORRUPT.error("%s holds a number of more than %d bytes", subject, Varints.MAX_BYTES);
  }

  long signedVarint() {
    long zigzag = unsignedVarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}
