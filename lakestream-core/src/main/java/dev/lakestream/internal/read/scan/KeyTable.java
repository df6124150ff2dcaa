package dev.lakestream.internal.read.scan;

import dev.lakestream.internal.vector.BytesVector;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/** A map from byte strings to longs with no object for an entry, as there may be many millions. */
public final class KeyTable {
  private final BytesVector keys = new BytesVector(0);
  private long[] values = new long[8];
  // An entry's number plus one, or zero. At most half are taken.
  private int[] slots = new int[16];

  public static final long ABSENT = -1;

  /** Returns the value that it replaces, or {@link #ABSENT}. */
  public long put(byte[] data, int start, int length, long value) {
    int slot = find(data, start, length);
    long replaced = slots[slot] == 0 ? ABSENT : values[slots[slot] - 1];
    if (slots[slot] == 0) {
      keys.append(data, start, length);
      slots[slot] = keys.size();
    }
    values[slots[slot] - 1] = value;
    if (keys.size() == values.length) {
      grow();
    }
    return replaced;
  }

  /** Safe from many threads at once, while none puts. */
  public boolean contains(byte[] data, int start, int length) {
    return slots[find(data, start, length)] != 0;
  }

  public long sizeInBytes() {
    return keys.sizeInBytes()
        + (long) Long.BYTES * values.length
        + (long) Integer.BYTES * slots.length;
  }

  LongStream values() {
    return Arrays.stream(values, 0, keys.size());
  }

  private int find(byte[] data, int start, int length) {
    CRC32C hash = new CRC32C();
    hash.update(data, start, length);
    int mask = slots.length - 1;
    int slot = (int) ((hash.getValue() * 0x9e3779b97f4a7c15L) >>> Integer.SIZE) & mask;
    while (slots[slot] != 0 && !holds(slots[slot] - 1, data, start, length)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean holds(int entry, byte[] data, int start, int length) {
    int own = keys.start(entry);
    return Arrays.equals(keys.data(), own, own + keys.length(entry), data, start, start + length);
  }

  private void grow() {
    values = Arrays.copyOf(values, values.length * 2);
    slots = new int[values.length * 2];
    for (int entry = 0; entry < keys.size(); entry++) {
      slots[find(keys.data(), keys.start(entry), keys.length(entry))] = entry + 1;
    }
  }
}
