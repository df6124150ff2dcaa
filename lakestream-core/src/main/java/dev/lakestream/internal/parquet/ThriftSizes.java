package dev.lakestream.internal.parquet;

import java.nio.ByteBuffer;

/**
 * Walks over a struct in Thrift's compact form, and refuses it unless it ends within its bytes.
 * Parquet's own reader allocates whatever a list or a string claims, up to hundreds of megabytes.
 */
final class ThriftSizes {
  /** Parquet's own structs nest eight deep. */
  private static final int MAX_DEPTH = 64;

  // Thrift's types. In a struct, a truth is its own type and has no value.
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int BYTE = 3;
  private static final int I16 = 4;
  private static final int I32 = 5;
  private static final int I64 = 6;
  private static final int DOUBLE = 7;
  private static final int BINARY = 8;
  private static final int LIST = 9;
  private static final int STRUCT = 12;

  private final ByteBuffer in;

  private ThriftSizes(ByteBuffer in) {
    this.in = in;
  }

  /** Checks the struct at the buffer's position, which it leaves as it is. */
  static void check(ByteBuffer bytes) {
    new ThriftSizes(bytes.slice()).value(STRUCT, 1);
  }

  private void value(int type, int depth) {
    Damage.require(depth <= MAX_DEPTH, "its metadata nests too deeply");
    switch (type) {
      case TRUE, FALSE, BYTE -> skip(1);
      case I16, I32, I64 -> varint();
      case DOUBLE -> skip(Double.BYTES);
      case BINARY -> skip(varint());
      case LIST -> list(depth);
      case STRUCT -> struct(depth);
      default -> throw Damage.of("its metadata has a value of the unknown type " + type);
    }
  }

  private void list(int depth) {
    int header = next();
    long size = header >>> 4 == 0xf ? varint() : header >>> 4;
    // Each item takes a byte or more.
    require(size);
    for (long item = 0; item < size; item++) {
      value(header & 0xf, depth + 1);
    }
  }

  private void struct(int depth) {
    for (int header = next(); header != 0; header = next()) {
      if (header >>> 4 == 0) {
        varint(); // the field's id
      }
      int type = header & 0xf;
      if (type != TRUE && type != FALSE) {
        value(type, depth + 1);
      }
    }
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = next();
      value |= (next & 0x7fL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw Damage.of("its metadata has a number of more than 64 bits");
  }

  private int next() {
    require(1);
    return in.get() & 0xff;
  }

  private void skip(long bytes) {
    require(bytes);
    in.position(in.position() + (int) bytes);
  }

  private void require(long bytes) {
    Damage.require(bytes >= 0 && bytes <= in.remaining(), "its metadata is cut short");
  }
}
