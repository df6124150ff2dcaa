package dev.lakestream.internal.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Byte strings, each a slice of one array. The vector either owns that array and copies values into
 * it, or only points into someone else's, until a value comes from elsewhere.
 */
public final class BytesVector extends ValueVector {
  private byte[] data;
  private boolean ownsData;
  private int used;
  private int[] starts;
  private int[] lengths;

  public BytesVector(int capacity) {
    this(new byte[0], true, capacity);
  }

  private BytesVector(byte[] data, boolean ownsData, int capacity) {
    this.data = data;
    this.ownsData = ownsData;
    this.starts = new int[capacity];
    this.lengths = new int[capacity];
  }

  /** A vector to fill with {@link #appendSlice}. The array must not change afterwards. */
  public static BytesVector over(byte[] data, int capacity) {
    return new BytesVector(data, false, capacity);
  }

  /** The array that holds every value. An append may replace it. */
  public byte[] data() {
    return data;
  }

  public int start(int row) {
    return starts[row];
  }

  public int length(int row) {
    return lengths[row];
  }

  public byte[] copy(int row) {
    return Arrays.copyOfRange(data, starts[row], starts[row] + lengths[row]);
  }

  public byte @Nullable [] copyOrNull(int row) {
    return isNull(row) ? null : copy(row);
  }

  public String string(int row) {
    return new String(data, starts[row], lengths[row], UTF_8);
  }

  public void append(byte[] value) {
    append(value, 0, value.length);
  }

  public void append(byte[] source, int start, int length) {
    int target = appendBlank(length);
    System.arraycopy(source, start, data, target, length);
  }

  /** Appends a value for the caller to fill in, and returns where it starts in {@link #data()}. */
  public int appendBlank(int length) {
    if (!ownsData) {
      takeOwnCopy();
    }
    int end = Math.addExact(used, length);
    if (end > data.length) {
      data = Arrays.copyOf(data, Math.max(end, grown(data.length)));
    }
    int start = used;
    appendSlice(start, length);
    used = end;
    return start;
  }

  private void takeOwnCopy() {
    byte[] shared = data;
    data = new byte[Arrays.stream(lengths, 0, size).reduce(0, Math::addExact)];
    ownsData = true;
    used = 0;
    for (int row = 0; row < size; row++) {
      System.arraycopy(shared, starts[row], data, used, lengths[row]);
      starts[row] = used;
      used += lengths[row];
    }
  }

  /**
   * Appends bytes of an array that will never change. They are not copied for as long as all values
   * come from that array.
   */
  public void appendShared(byte[] source, int start, int length) {
    if (source != data) {
      if (size > nullCount()) {
        append(source, start, length);
        return;
      }
      data = source;
      ownsData = false;
    }
    appendSlice(start, length);
    used = Math.addExact(used, length);
  }

  /** Appends bytes that are in {@link #data()} already. */
  public void appendSlice(int start, int length) {
    if (size == starts.length) {
      starts = Arrays.copyOf(starts, grown(size));
      lengths = Arrays.copyOf(lengths, starts.length);
    }
    starts[size] = start;
    lengths[size++] = length;
  }

  @Override
  public long sizeInBytes() {
    return 2L * Integer.BYTES * size + used;
  }

  @Override
  void appendPlaceholder() {
    appendSlice(ownsData ? used : 0, 0);
  }

  @Override
  void appendValueFrom(ValueVector source, int row) {
    BytesVector bytes = (BytesVector) source;
    append(bytes.data, bytes.starts[row], bytes.lengths[row]);
  }

  @Override
  void release(int newSize) {
    if (newSize >= size) {
      return;
    }
    if (ownsData) {
      used = starts[newSize];
    } else if (used > 0) {
      used = Arrays.stream(lengths, 0, newSize).sum();
    }
  }

  @Override
  ValueVector newEmpty(int capacity) {
    return new BytesVector(capacity);
  }
}
