package dev.lakestream.internal.index;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads one protobuf message: call {@link #nextField}, then one method for the field's value. */
final class ProtoReader {
  static final int VARINT = 0;
  static final int DELIMITED = 2;
  private static final int FIXED_64 = 1;
  private static final int FIXED_32 = 5;

  private final byte[] data;
  private final int end;
  private int position;
  private int field;
  private int wireType;

  ProtoReader(byte[] data, int start, int length) {
    this.data = data;
    this.position = start;
    this.end = start + length;
  }

  boolean hasNext() {
    return position < end;
  }

  /** Returns the field's number. */
  int nextField() {
    long tag = varint();
    if (tag >>> 3 == 0 || tag >>> Integer.SIZE != 0) {
      throw CORRUPT.error("the index value has a field numbered %d", tag >>> 3);
    }
    field = (int) (tag >>> 3);
    wireType = (int) (tag & 7);
    return field;
  }

  long int64() {
    expect(VARINT);
    return varint();
  }

  int int32() {
    long value = int64();
    if (value != (int) value) {
      throw CORRUPT.error("field %d of the index value is out of range: %d", field, value);
    }
    return (int) value;
  }

  String string() {
    int start = delimited();
    return new String(data, start, position - start, UTF_8);
  }

  ByteBuffer bytes() {
    int start = delimited();
    return ByteBuffer.wrap(data, start, position - start);
  }

  ProtoReader message() {
    int start = delimited();
    return new ProtoReader(data, start, position - start);
  }

  void skip() {
    switch (wireType) {
      case VARINT -> varint();
      case FIXED_64 -> take(Long.BYTES);
      case FIXED_32 -> take(Integer.BYTES);
      default -> delimited();
    }
  }

  private void expect(int expected) {
    if (wireType != expected) {
      throw CORRUPT.error("field %d of the index value has wire type %d", field, wireType);
    }
  }

  private int delimited() {
    expect(DELIMITED);
    return take(varint());
  }

  /** Passes over bytes, and returns where they start. */
  private int take(long length) {
    if (length < 0 || length > end - position) {
      throw CORRUPT.error("the index value is cut short");
    }
    int start = position;
    position += (int) length;
    return start;
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = data[take(1)];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw CORRUPT.error("the index value holds a number of more than 10 bytes");
  }
}
