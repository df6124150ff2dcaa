package dev.lakestream.internal.codec;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;

/** Turns a record's key into its stream's key columns, and back. For one thread. */
public final class KeyCodec {
  private final RowCodec codec;
  private final StructVector decoded;
  private final ByteBuilder encoded = new ByteBuilder(64);

  /** A key is a row of the key columns alone, so Protobuf numbers them from 1. */
  public KeyCodec(Format format, List<Column> keyColumns) {
    this.codec = format.codec(keyColumns);
    this.decoded = StructVector.of(keyColumns, 1);
  }

  /** As {@link RowCodec#decode}. {@code keys} has a field for each key column. */
  public void decode(byte[] data, int start, int length, StructVector keys) {
    codec.decode(data, start, length, keys);
  }

  /** The key as we write it. The next call overwrites the result. */
  public ByteBuilder encode(StructVector keys, int row) {
    encoded.setSize(0);
    codec.encode(keys, row, encoded);
    return encoded;
  }

  /**
   * The same for a key that any producer wrote, so that all its spellings become one.
   *
   * @throws BadRecordException if it does not fit the key columns
   */
  public ByteBuilder respell(byte[] data, int start, int length) {
    decoded.truncate(0);
    decode(data, start, length, decoded);
    return encode(decoded, 0);
  }
}
