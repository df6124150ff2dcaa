package dev.lakestream.internal.index;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import me.lemire.integercompression.differential.IntegratedIntCompressor;

/** The message that holds the running totals of an index value's entries, bit-packed. */
final class EntryOffsets {
  // Field numbers.
  private static final int CODEC = 1;
  private static final int UNCOMPRESSED_SIZE = 2;
  private static final int PAYLOAD = 3;

  private static final int FAST_PFOR = 1;

  private EntryOffsets() {}

  static byte[] toBytes(List<Integer> totals) {
    int[] words =
        new IntegratedIntCompressor()
            .compress(totals.stream().mapToInt(Integer::intValue).toArray());
    ByteBuffer payload = ByteBuffer.allocate(words.length * Integer.BYTES);
    payload.asIntBuffer().put(words);
    return new ProtoWriter()
        .number(CODEC, FAST_PFOR)
        .number(UNCOMPRESSED_SIZE, (long) totals.size() * Integer.BYTES)
        .bytes(PAYLOAD, payload.array())
        .toBytes();
  }

  static List<Integer> parse(ProtoReader in) {
    int codec = 0;
    int[] words = {};
    while (in.hasNext()) {
      switch (in.nextField()) {
        case CODEC -> codec = in.int32();
        case PAYLOAD -> {
          ByteBuffer payload = in.bytes();
          words = new int[payload.remaining() / Integer.BYTES];
          payload.asIntBuffer().get(words);
        }
        default -> in.skip();
      }
    }
    if (codec != FAST_PFOR) {
      throw CORRUPT.error("the index value's entry offsets have the unknown codec %d", codec);
    }
    // The library allocates as many totals as the first word says. Each takes at least one bit.
    if (words.length == 0 || words[0] < 0 || words[0] / Integer.SIZE > words.length) {
      throw CORRUPT.error("the index value's entry offsets have an impossible count");
    }
    try {
      return Arrays.stream(new IntegratedIntCompressor().uncompress(words)).boxed().toList();
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw CORRUPT.error(e, "the index value's entry offsets do not unpack");
    }
  }
}
