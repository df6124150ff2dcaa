package dev.lakestream.internal.vector;

import java.util.Arrays;

/** A growing byte array that encoders write to directly, and that can be used again. */
public final class ByteBuilder {
  private byte[] array;
  private int size;

  public ByteBuilder(int capacity) {
    array = new byte[capacity];
  }

  /** The bytes, from 0 to {@link #size()}. A write may replace the array. */
  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  /** Drops the bytes past {@code newSize}, or counts those that were put in reserved room. */
  public void setSize(int newSize) {
    size = newSize;
  }

  /** Makes room for {@code bytes} more, and returns the array to put them in. */
  public byte[] reserve(int bytes) {
    if (bytes > array.length - size) {
      array = Arrays.copyOf(array, Math.max(Math.addExact(size, bytes), array.length * 2));
    }
    return array;
  }

  public void write(int oneByte) {
    reserve(1)[size++] = (byte) oneByte;
  }

  public void write(byte[] source) {
    write(source, 0, source.length);
  }

  public void write(byte[] source, int start, int length) {
    System.arraycopy(source, start, reserve(length), size, length);
    size += length;
  }

  public byte[] toArray() {
    return Arrays.copyOf(array, size);
  }
}
