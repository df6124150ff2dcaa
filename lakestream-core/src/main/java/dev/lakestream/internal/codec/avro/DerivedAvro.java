package dev.lakestream.internal.codec.avro;

import dev.lakestream.internal.codec.base.Names;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/**
 * The Avro schema of declared columns. It is Flink's wherever Flink has one, and decides the stored
 * bytes, so it must never change.
 */
final class DerivedAvro {
  private int records;

  private DerivedAvro() {}

  static Schema of(List<Column> columns) {
    return new DerivedAvro().record("Row", columns);
  }

  private Schema record(String name, List<Column> columns) {
    List<String> names = Names.ofFields(columns, UnaryOperator.identity());
    List<Schema.Field> fields = new ArrayList<>();
    for (Column column : columns) {
      fields.add(
          new Schema.Field(
              names.get(fields.size()),
              schema(column),
              column.comment(),
              column.nullable() ? Schema.Field.NULL_DEFAULT_VALUE : null));
    }
    return Schema.createRecord(name, null, "lakestream", false, fields);
  }

  private Schema schema(Column column) {
    Schema schema = nonNull(column);
    return column.nullable() ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema) : schema;
  }

  private Schema nonNull(Column column) {
    ColumnType type = column.type();
    List<Column> children = type.children();
    boolean millis = type.precision() <= 3;
    return switch (type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case TINYINT, SMALLINT, INT -> Schema.create(Schema.Type.INT);
      case BIGINT -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case STRING -> Schema.create(Schema.Type.STRING);
      case BYTES -> Schema.create(Schema.Type.BYTES);
      case DECIMAL ->
          logical(Schema.Type.BYTES, LogicalTypes.decimal(type.precision(), type.scale()));
      case DATE -> logical(Schema.Type.INT, LogicalTypes.date());
      case TIME -> logical(Schema.Type.INT, LogicalTypes.timeMillis());
      case TIMESTAMP ->
          logical(
              Schema.Type.LONG,
              millis ? LogicalTypes.localTimestampMillis() : LogicalTypes.localTimestampMicros());
      case TIMESTAMP_LTZ ->
          logical(
              Schema.Type.LONG,
              millis ? LogicalTypes.timestampMillis() : LogicalTypes.timestampMicros());
      case ROW -> nestedRecord(column);
      case ARRAY -> Schema.createArray(schema(children.get(0)));
      case MAP ->
          children.get(0).type().kind() == Kind.STRING
              ? Schema.createMap(schema(children.get(1)))
              : Schema.createArray(nestedRecord(column));
    };
  }

  /** Avro resolves records by name. One made of the field id outlasts renames and new siblings. */
  private Schema nestedRecord(Column column) {
    int id = column.id() == 0 ? ++records : column.id();
    return record("Row_" + id, column.type().children());
  }

  private static Schema logical(Schema.Type base, LogicalType type) {
    return type.addToSchema(Schema.create(base));
  }
}
