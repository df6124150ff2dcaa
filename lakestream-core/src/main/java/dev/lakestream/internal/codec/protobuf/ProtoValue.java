package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.ValueVector;

/** Reads and writes the values of one type. The bytes are a storage format: never change them. */
interface ProtoValue {
  /** Appends the one value that these occurrences make together. */
  void read(Occurrences found, int first, int last, ValueVector vector);

  /** Writes a value without its tag or length. */
  void write(ValueVector vector, int row, ByteBuilder out);

  /** Whether {@link #write} may be given a null. */
  default boolean takesNull() {
    return false;
  }
}
