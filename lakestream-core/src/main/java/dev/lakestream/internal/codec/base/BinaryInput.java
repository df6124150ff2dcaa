package dev.lakestream.internal.codec.base;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A position in a record's bytes. No read passes the end that it was given. */
public final class BinaryInput {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] data = {};
  private int position;
  private int end;

  public void reset(byte[] newData, int start, int length) {
    data = newData;
    seek(start, start + length);
  }

  /** Goes to another part of the same bytes. */
  public void seek(int start, int newEnd) {
    position = start;
    end = newEnd;
  }

  public byte[] data() {
    return data;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Passes over that many bytes, and returns where they start. */
  public int take(long length) {
    if (length < 0 || length > end - position) {
      throw new Misfit("it needs " + length + " bytes, where " + remaining() + " are left");
    }
    int start = position;
    position += (int) length;
    return start;
  }

  public long varint() {
    long value = 0;
    for (int shift = 0; position < end; shift += 7) {
      byte next = data[position++];
      if (shift == 63 && (next & 0xfe) != 0) {
        throw new Misfit("a varint has more than 64 bits");
      }
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new Misfit("the bytes end too early");
  }

  public long zigzag() {
    long encoded = varint();
    return (encoded >>> 1) ^ -(encoded & 1);
  }

  public int fixed32() {
    return (int) INT.get(data, take(Integer.BYTES));
  }

  public long fixed64() {
    return (long) LONG.get(data, take(Long.BYTES));
  }
}
