package dev.lakestream.internal.codec;

import dev.lakestream.internal.codec.base.Needs;
import dev.lakestream.internal.codec.base.Spelling;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;

/**
 * Turns a record's value into a row and back. An instance is for one list of columns and one
 * thread.
 *
 * <p>Compacted files drop each value that {@link #encode} gives back exactly, so what it writes is
 * part of the storage format and must never change within a format version.
 */
public interface RowCodec {
  /**
   * Appends the value to {@code rows} as one row.
   *
   * @throws BadRecordException if it does not fit the columns; {@code rows} is then as it was
   */
  void decode(byte[] data, int start, int length, StructVector rows);

  /** The same, for a caller that needs less than all values, or their spelling too. */
  default Spelling decode(byte[] data, int start, int length, StructVector rows, Needs needs) {
    decode(data, start, length, rows);
    return Spelling.UNKNOWN;
  }

  /**
   * Appends the bytes of one row to {@code out}. They decode to the same row.
   *
   * @throws BadRecordException if the row breaks its columns' types, as a null in a NOT NULL column
   *     does
   */
  void encode(StructVector rows, int row, ByteBuilder out);
}
