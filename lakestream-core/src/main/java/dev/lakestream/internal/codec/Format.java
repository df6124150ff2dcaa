package dev.lakestream.internal.codec;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.codec.json.JsonCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.util.List;

/** How a record's value holds a row. */
public enum Format {
  /** A JSON object in UTF-8, with a field for each column. */
  JSON,
  /** The value is the only column. */
  RAW;

  /** Refuses columns that a stream may have, but that this format cannot hold. */
  public void checkColumns(List<Column> columns) {
    if (this == RAW && !(columns.size() == 1 && holdsBytes(columns.get(0).type()))) {
      throw INVALID.error(
          "Cannot use the raw format with the columns (%s). Declare exactly one column, of type BYTES or STRING, or use the json format.",
          Column.toSql(columns));
    }
  }

  /** A new codec, for use by one thread. */
  public RowCodec codec(List<Column> columns) {
    checkColumns(columns);
    ValueCodec codec =
        switch (this) {
          case JSON -> new JsonCodec(columns);
          case RAW -> new RawCodec(columns.get(0));
        };
    return new CheckedCodec(codec, columns);
  }

  private static boolean holdsBytes(ColumnType type) {
    return type.equals(ColumnType.BYTES) || type.equals(ColumnType.STRING);
  }
}
