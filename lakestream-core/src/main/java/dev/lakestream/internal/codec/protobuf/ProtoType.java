package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.Map;

/** The type of a Protobuf field. */
sealed interface ProtoType permits ProtoType.Scalar, ProtoType.Enumeration, ProtoMessage {
  int wireType();

  /** Named as in .proto text. */
  enum Scalar implements ProtoType {
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    UINT32,
    UINT64,
    SINT32,
    SINT64,
    FIXED32,
    FIXED64,
    SFIXED32,
    SFIXED64,
    BOOL,
    STRING,
    BYTES;

    @Override
    public int wireType() {
      return switch (this) {
        case DOUBLE, FIXED64, SFIXED64 -> Tags.FIXED64;
        case FLOAT, FIXED32, SFIXED32 -> Tags.FIXED32;
        case STRING, BYTES -> Tags.DELIMITED;
        default -> Tags.VARINT;
      };
    }

    ColumnType columnType() {
      return switch (this) {
        case DOUBLE -> ColumnType.of(Kind.DOUBLE);
        case FLOAT -> ColumnType.of(Kind.FLOAT);
        case INT32, SINT32, SFIXED32 -> ColumnType.INT;
        case INT64, SINT64, SFIXED64, UINT32, FIXED32 -> ColumnType.BIGINT;
        case UINT64, FIXED64 -> ColumnType.decimal(20, 0);
        case BOOL -> ColumnType.BOOLEAN;
        case STRING -> ColumnType.STRING;
        case BYTES -> ColumnType.BYTES;
      };
    }
  }

  /** {@code numbers} is in declared order. */
  record Enumeration(Map<String, Integer> numbers) implements ProtoType {
    @Override
    public int wireType() {
      return Tags.VARINT;
    }
  }
}
