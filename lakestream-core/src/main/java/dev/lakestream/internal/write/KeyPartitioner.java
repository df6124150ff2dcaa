package dev.lakestream.internal.write;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Maps a key to a partition as Kafka's producer does: MurmurHash2 with Kafka's seed. */
public final class KeyPartitioner {
  private static final int SEED = 0x9747b28c;
  private static final int MULTIPLIER = 0x5bd1e995;

  private KeyPartitioner() {}

  public static int partition(byte[] key, int keyLength, int partitionCount) {
    ByteBuffer words = ByteBuffer.wrap(key, 0, keyLength).order(ByteOrder.LITTLE_ENDIAN);
    int hash = SEED ^ keyLength;
    while (words.remaining() >= Integer.BYTES) {
      int word = words.getInt() * MULTIPLIER;
      hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
    }
    if (words.hasRemaining()) {
      for (int shift = 0; words.hasRemaining(); shift += Byte.SIZE) {
        hash ^= Byte.toUnsignedInt(words.get()) << shift;
      }
      hash *= MULTIPLIER;
    }
    hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
    return ((hash ^ (hash >>> 15)) & Integer.MAX_VALUE) % partitionCount;
  }
}
