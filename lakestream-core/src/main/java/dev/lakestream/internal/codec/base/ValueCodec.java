package dev.lakestream.internal.codec.base;

import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;

/**
 * One format's half of a row codec, for one thread. Its methods throw {@link Misfit}, and leave it
 * to their caller to take back what they had appended.
 */
public interface ValueCodec {
  void decode(byte[] data, int start, int length, StructVector rows);

  /** The same, for a caller that needs less than all values, or their spelling too. */
  default Spelling decode(byte[] data, int start, int length, StructVector rows, Needs needs) {
    decode(data, start, length, rows);
    return Spelling.UNKNOWN;
  }

  void encode(StructVector rows, int row, ByteBuilder out);
}
