package dev.lakestream.internal.catalog;

import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.BytesVector;
import java.util.List;

/** Says how each value is to be decoded. For one thread. */
public interface ValueSchemas {
  /**
   * The schema version of a value that is not null.
   *
   * @param written the version that its writer knew
   * @throws dev.lakestream.internal.codec.BadRecordException if it has none that can be read
   */
  int versionOf(int written, int partition, long offset, BytesVector values, int row);

  List<Column> columns(int version);

  RowCodec codec(int version);

  /** The same columns and codec for every value. */
  record Fixed(List<Column> columns, RowCodec codec) implements ValueSchemas {
    @Override
    public int versionOf(int written, int partition, long offset, BytesVector values, int row) {
      return written;
    }

    @Override
    public List<Column> columns(int version) {
      return columns;
    }

    @Override
    public RowCodec codec(int version) {
      return codec;
    }
  }
}
