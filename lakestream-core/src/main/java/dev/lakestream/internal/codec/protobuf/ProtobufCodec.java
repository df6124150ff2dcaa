package dev.lakestream.internal.codec.protobuf;

import dev.lakestream.internal.codec.base.Numbers;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A record as one Protobuf message. */
public final class ProtobufCodec implements ValueCodec {
  private final Occurrences found = new Occurrences();
  private final Set<String> boxes;
  private final ProtoValue root;

  /** {@code boxes} names the messages that stand for their only field. */
  ProtobufCodec(ProtoMessage message, List<Column> columns, Set<String> boxes) {
    this.boxes = boxes;
    this.root = row(message, columns);
  }

  /** {@code history} gives the fields their numbers: see {@link DerivedProto}. */
  public static ProtobufCodec ofColumns(List<Column> columns, List<StreamSchema> history) {
    DerivedProto derived = new DerivedProto(columns, history);
    ProtoMessage message = new ProtoFiles(derived.text(), Map.of()).message(DerivedProto.ROOT);
    return new ProtobufCodec(message, columns, derived.boxes());
  }

  /** The schema that {@link #ofColumns} reads and writes. */
  public static String schemaText(List<Column> columns, List<StreamSchema> history) {
    return new DerivedProto(columns, history).text();
  }

  @Override
  public void decode(byte[] data, int start, int length, StructVector rows) {
    int whole = found.start(data, start, length);
    root.read(found, whole, whole, rows);
  }

  @Override
  public void encode(StructVector rows, int row, ByteBuilder out) {
    root.write(rows, row, out);
  }

  private ProtoValue row(ProtoMessage message, List<Column> columns) {
    FieldCodec[] fields = new FieldCodec[message.fields().size()];
    Arrays.setAll(fields, index -> field(message, index, columns.get(index)));
    return new MessageValues.Row(message, columns, fields);
  }

  private FieldCodec field(ProtoMessage message, int index, Column column) {
    ProtoField field = message.fields().get(index);
    List<Column> children = column.type().children();
    ProtoValue value;
    if (!field.isRepeated()) {
      value = value(field.type(), column);
    } else if (column.type().kind() == Kind.MAP) {
      value = row((ProtoMessage) field.type(), children);
    } else {
      value = value(field.type(), children.get(0));
    }
    return new FieldCodec(index, field, column, value);
  }

  private ProtoValue value(ProtoType type, Column column) {
    if (!(type instanceof ProtoMessage message)) {
      return ScalarValue.of(type, column.type());
    } else if (boxes.contains(message.fullName())) {
      return new MessageValues.Box(message, field(message, 0, column));
    }
    return switch (column.type().kind()) {
      case TIMESTAMP_LTZ -> new MessageValues.Timestamp(message, new Numbers(column.type(), 1));
      case STRING -> new StructJson(message);
      case BYTES -> new MessageValues.Recursion(message, new Occurrences(), new ByteBuilder(0));
      default -> row(message, column.type().children());
    };
  }
}
