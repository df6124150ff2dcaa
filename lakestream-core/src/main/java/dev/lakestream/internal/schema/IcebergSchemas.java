package dev.lakestream.internal.schema;

import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Iceberg form of our columns, with the same field ids. */
public final class IcebergSchemas {
  private IcebergSchemas() {}

  public static Schema of(List<Column> columns) {
    return new Schema(fields(columns));
  }

  private static List<Types.NestedField> fields(List<Column> columns) {
    return columns.stream()
        .map(
            column ->
                Types.NestedField.builder()
                    .withId(column.id())
                    .withName(column.name())
                    .isOptional(column.nullable())
                    .ofType(type(column.type()))
                    .withDoc(column.comment())
                    .build())
        .toList();
  }

  public static Type type(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case TINYINT, SMALLINT, INT -> Types.IntegerType.get();
      // Spark cannot read a table that has Iceberg's own time type.
      case BIGINT, TIME -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMP_LTZ -> Types.TimestampType.withZone();
      case STRING -> Types.StringType.get();
      case BYTES -> Types.BinaryType.get();
      case ROW -> Types.StructType.of(fields(type.children()));
      case ARRAY -> list(type.children().get(0));
      case MAP -> map(type.children().get(0), type.children().get(1));
    };
  }

  private static Type list(Column element) {
    return element.nullable()
        ? Types.ListType.ofOptional(element.id(), type(element.type()))
        : Types.ListType.ofRequired(element.id(), type(element.type()));
  }

  private static Type map(Column key, Column value) {
    return value.nullable()
        ? Types.MapType.ofOptional(key.id(), value.id(), type(key.type()), type(value.type()))
        : Types.MapType.ofRequired(key.id(), value.id(), type(key.type()), type(value.type()));
  }
}
