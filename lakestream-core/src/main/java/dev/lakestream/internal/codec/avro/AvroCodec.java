package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.BinaryInput;
import dev.lakestream.internal.codec.base.Misfit;
import dev.lakestream.internal.codec.base.ValueCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;

/** A record in Avro's binary encoding. */
public final class AvroCodec implements ValueCodec {
  private final BinaryInput in = new BinaryInput();
  private final Blocks blocks = new Blocks();
  private final AvroValue root;

  /**
   * @param type what values of the schema become
   * @param isRow false if they are a row's only column
   */
  AvroCodec(Schema schema, ColumnType type, boolean isRow) {
    AvroValue value = value(schema, type);
    root = isRow ? value : new AvroNested.Row(new String[] {"value"}, new AvroValue[] {value});
  }

  public static AvroCodec ofColumns(List<Column> columns) {
    return new AvroCodec(DerivedAvro.of(columns), ColumnType.row(columns), true);
  }

  /** The schema that {@link #ofColumns} reads and writes. */
  public static String schemaText(List<Column> columns) {
    return DerivedAvro.of(columns).toString();
  }

  @Override
  public void decode(byte[] data, int start, int length, StructVector rows) {
    in.reset(data, start, length);
    blocks.startRecord();
    root.read(in, rows);
    if (in.remaining() > 0) {
      throw new Misfit(
          in.remaining()
              + " trailing bytes after the Avro record; is it framed, or of another schema?");
    }
  }

  @Override
  public void encode(StructVector rows, int row, ByteBuilder out) {
    blocks.startRecord();
    root.write(rows, row, out);
  }

  private AvroValue value(Schema schema, ColumnType type) {
    List<Column> children = type.children();
    return switch (schema.getType()) {
      case RECORD ->
          type.kind() == Kind.BYTES
              ? new AvroRecursion(schema, blocks)
              : row(schema.getFields().stream().map(Schema.Field::schema).toList(), children);
      case UNION -> union(schema, type);
      case ARRAY ->
          type.kind() == Kind.MAP
              ? new AvroNested.Items(
                  value(schema.getElementType(), ColumnType.row(children)), true, blocks)
              : new AvroNested.Items(
                  value(schema.getElementType(), children.get(0).type()), false, blocks);
      case MAP ->
          new AvroNested.Items(
              row(List.of(Schema.create(Schema.Type.STRING), schema.getValueType()), children),
              true,
              blocks);
      default -> AvroScalars.of(schema, type);
    };
  }

  private AvroNested.Row row(List<Schema> schemas, List<Column> fields) {
    List<Schema> stored = schemas.isEmpty() ? List.of(Schema.create(Schema.Type.NULL)) : schemas;
    AvroValue[] values = new AvroValue[stored.size()];
    Arrays.setAll(values, index -> value(stored.get(index), fields.get(index).type()));
    return new AvroNested.Row(fields.stream().map(Column::name).toArray(String[]::new), values);
  }

  private AvroValue union(Schema schema, ColumnType type) {
    List<Schema> branches = AvroColumns.valueBranches(schema);
    int count = schema.getTypes().size();
    int nullIndex = schema.getTypes().indexOf(Schema.create(Schema.Type.NULL));
    if (branches.size() > 1) {
      return new AvroNested.Union(row(branches, type.children()), count, nullIndex);
    }
    Schema only = branches.isEmpty() ? Schema.create(Schema.Type.NULL) : branches.get(0);
    return new AvroNested.OrNull(value(only, type), count, nullIndex);
  }
}
