package dev.lakestream.internal.codec.base;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Eight bytes of an array at a time, as a long whose lowest byte is the first. */
public final class Words {
  /** Times a byte, gives a word that has it eight times. */
  public static final long EACH_BYTE = 0x0101010101010101L;

  public static final long TOP_BITS = 0x8080808080808080L;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  /** Bytes past the end of the array are zero. */
  public static long get(byte[] data, int at) {
    return at <= data.length - Long.BYTES ? (long) LONGS.get(data, at) : last(data, at);
  }

  /** Only the first {@code length} bytes, which must be one or more; the others are zero. */
  public static long get(byte[] data, int at, int length) {
    return get(data, at) & (-1L >>> (Long.SIZE - Byte.SIZE * Math.min(length, Long.BYTES)));
  }

  public static void set(byte[] data, int at, long word) {
    LONGS.set(data, at, word);
  }

  /** Faster than {@code Arrays.equals} on a few words. */
  public static boolean equal(byte[] left, int leftAt, byte[] right, int rightAt, int length) {
    for (int done = 0; done < length; done += Long.BYTES) {
      long difference = get(left, leftAt + done) ^ get(right, rightAt + done);
      if (difference != 0) {
        return done + Long.numberOfTrailingZeros(difference) / Byte.SIZE >= length;
      }
    }
    return true;
  }

  private static long last(byte[] data, int at) {
    long word = 0;
    for (int i = data.length - 1; i >= at; i--) {
      word = word << Byte.SIZE | (data[i] & 0xff);
    }
    return word;
  }
}
