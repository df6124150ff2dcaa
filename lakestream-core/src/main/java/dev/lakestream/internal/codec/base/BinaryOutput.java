package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.vector.ByteBuilder;

/** Numbers as Avro and Protobuf write them. A varint always takes its shortest form. */
public final class BinaryOutput {
  private static final int LONGEST_VARINT = 10;

  private BinaryOutput() {}

  public static void varint(long value, ByteBuilder out) {
    byte[] target = out.reserve(LONGEST_VARINT);
    int at = out.size();
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      target[at++] = (byte) (rest | 0x80);
    }
    target[at++] = (byte) rest;
    out.setSize(at);
  }

  public static void zigzag(long value, ByteBuilder out) {
    varint((value << 1) ^ (value >> 63), out);
  }

  /** The lowest bytes of the value, least significant first. */
  public static void fixed(long value, int bytes, ByteBuilder out) {
    byte[] target = out.reserve(bytes);
    for (int i = 0; i < bytes; i++) {
      target[out.size() + i] = (byte) (value >>> (8 * i));
    }
    out.setSize(out.size() + bytes);
  }
}
