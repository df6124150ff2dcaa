package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.ValueVector;

/**
 * Reads and writes the values of one Avro type. The bytes are a storage format: never change them.
 */
interface AvroValue {
  /** Appends the value at the input's position. */
  void read(BinaryInput in, ValueVector vector);

  void writeValue(ValueVector vector, int row, ByteBuilder out);

  default void writeNull(ByteBuilder out) {
    throw Misfit.forbiddenNull();
  }

  default void write(ValueVector vector, int row, ByteBuilder out) {
    if (vector.isNull(row)) {
      writeNull(out);
    } else {
      writeValue(vector, row, out);
    }
  }

  /** Reads which of a union's branches or an enum's symbols follows. */
  static int readIndex(BinaryInput in, int count, String what) {
    long index = in.zigzag();
    if (index < 0 || index >= count) {
      throw new Misfit("there is no " + what + " " + index + "; the schema has " + count);
    }
    return (int) index;
  }
}
