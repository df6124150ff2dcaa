package dev.lakestream.internal.codec;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.codec.avro.AvroCodec;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.codec.json.JsonCodec;
import dev.lakestream.internal.codec.protobuf.ProtobufCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.List;
import java.util.Optional;

/** How a record's value holds a row. */
public enum Format {
  /** A JSON object in UTF-8, with a field for each column. */
  JSON,
  /** An Avro record in the binary encoding, with no framing. */
  AVRO,
  /** A Protobuf message, with no framing. */
  PROTOBUF,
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

  /** A new codec, for use by one thread, for columns that never change. */
  public RowCodec codec(List<Column> columns) {
    return codec(columns, List.of());
  }

  /**
   * The same for one version of a stream's columns.
   *
   * <p>Protobuf's field numbers stay the same across versions if {@code history} holds every
   * version so far, none is ever removed from it, and a new field's id is above all earlier ones.
   * Later versions may be in it too. A change of type or of NOT NULL can change a field's wire
   * form, so bytes must be decoded with the version that they were written under.
   */
  public RowCodec codec(List<Column> columns, List<StreamSchema> history) {
    checkColumns(columns);
    ValueCodec codec =
        switch (this) {
          case JSON -> new JsonCodec(columns);
          case AVRO -> AvroCodec.ofColumns(columns);
          case PROTOBUF -> ProtobufCodec.ofColumns(columns, history);
          case RAW -> new RawCodec(columns.get(0));
        };
    return new CheckedCodec(codec, columns);
  }

  /** The .avsc or .proto text of what that codec reads and writes. Other formats have none. */
  public Optional<String> schemaText(List<Column> columns, List<StreamSchema> history) {
    return switch (this) {
      case AVRO -> Optional.of(AvroCodec.schemaText(columns));
      case PROTOBUF -> Optional.of(ProtobufCodec.schemaText(columns, history));
      case JSON, RAW -> Optional.empty();
    };
  }

  private static boolean holdsBytes(ColumnType type) {
    return type.equals(ColumnType.BYTES) || type.equals(ColumnType.STRING);
  }
}
