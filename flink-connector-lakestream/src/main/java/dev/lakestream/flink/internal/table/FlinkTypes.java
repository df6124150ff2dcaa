package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.ColumnType.Kind;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Turns Flink's types into a stream's, and back. */
public final class FlinkTypes {
  private FlinkTypes() {}

  /** A column, with no id, for each field of the row. */
  public static List<Column> toColumns(RowType row) {
    return fields("", row);
  }

  /** A column with no id. Fails for a type that no stream can hold. */
  public static Column toColumn(String name, LogicalType type, @Nullable String comment) {
    return new Column(0, name, toType(name, type), type.isNullable(), comment);
  }

  /** A row that is never null, with a field for each column. */
  public static DataType toRowType(List<Column> columns) {
    return DataTypes.ROW(columns.stream().map(FlinkTypes::toField).toList()).notNull();
  }

  public static DataType toDataType(Column column) {
    DataType type = toDataType(column.type());
    return column.nullable() ? type.nullable() : type.notNull();
  }

  /** Whether Flink's json format and a stream's read and write values of the type alike. */
  static boolean isSameInJson(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case ROW, ARRAY, MAP -> type.getChildren().stream().allMatch(FlinkTypes::isSameInJson);
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DECIMAL -> true;
      case CHAR, VARCHAR, BINARY, VARBINARY -> true;
      case DATE, TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> true;
      // Flink's format cuts a TIME to whole seconds, and no stream has the other types.
      default -> false;
    };
  }

  private static DataType toDataType(ColumnType type) {
    List<Column> children = type.children();
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case TINYINT -> DataTypes.TINYINT();
      case SMALLINT -> DataTypes.SMALLINT();
      case INT -> DataTypes.INT();
      case BIGINT -> DataTypes.BIGINT();
      case FLOAT -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      case DECIMAL -> DataTypes.DECIMAL(type.precision(), type.scale());
      case DATE -> DataTypes.DATE();
      // As Flink's own DDL gives it. With TIME(3), the planner would cast what is inserted to
      // TIME(0), and so cut the milliseconds off constants.
      case TIME -> DataTypes.TIME();
      case TIMESTAMP -> DataTypes.TIMESTAMP(type.precision());
      case TIMESTAMP_LTZ -> DataTypes.TIMESTAMP_LTZ(type.precision());
      case STRING -> DataTypes.STRING();
      case BYTES -> DataTypes.BYTES();
      case ROW -> toRowType(children);
      case ARRAY -> DataTypes.ARRAY(toDataType(children.get(0)));
      // A stored key is never null, but MAP<STRING, …> is what users write and expect to see.
      case MAP -> DataTypes.MAP(toDataType(children.get(0).type()), toDataType(children.get(1)));
    };
  }

  private static DataTypes.Field toField(Column column) {
    String comment = column.comment();
    return comment == null
        ? DataTypes.FIELD(column.name(), toDataType(column))
        : DataTypes.FIELD(column.name(), toDataType(column), comment);
  }

  private static List<Column> fields(String prefix, RowType row) {
    return row.getFields().stream()
        .map(
            field ->
                new Column(
                    0,
                    field.getName(),
                    toType(prefix + field.getName(), field.getType()),
                    field.getType().isNullable(),
                    field.getDescription().orElse(null)))
        .toList();
  }

  private static ColumnType toType(String path, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case TINYINT -> ColumnType.of(Kind.TINYINT);
      case SMALLINT -> ColumnType.of(Kind.SMALLINT);
      case INTEGER -> ColumnType.INT;
      case BIGINT -> ColumnType.BIGINT;
      case FLOAT -> ColumnType.of(Kind.FLOAT);
      case DOUBLE -> ColumnType.of(Kind.DOUBLE);
      case DECIMAL ->
          ColumnType.decimal(
              LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
      case DATE -> ColumnType.of(Kind.DATE);
      // Flink's planner makes every TIME(p) a TIME(0), whose values still hold milliseconds.
      case TIME_WITHOUT_TIME_ZONE ->
          ColumnType.of(Kind.TIME, Math.max(3, LogicalTypeChecks.getPrecision(type)));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> withPrecision(Kind.TIMESTAMP, type);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> withPrecision(Kind.TIMESTAMP_LTZ, type);
      case CHAR, VARCHAR -> ColumnType.STRING;
      case BINARY, VARBINARY -> ColumnType.BYTES;
      case ROW -> ColumnType.row(fields(path + ".", (RowType) type));
      case ARRAY -> {
        LogicalType element = ((ArrayType) type).getElementType();
        yield ColumnType.array(toType(path + ".element", element), element.isNullable());
      }
      case MAP -> {
        MapType map = (MapType) type;
        yield ColumnType.map(
            toType(path + ".key", map.getKeyType()),
            toType(path + ".value", map.getValueType()),
            map.getValueType().isNullable());
      }
      case MULTISET -> throw refused(path, type, "Use a MAP from each element to its INT count.");
      case INTERVAL_DAY_TIME -> throw refused(path, type, "Use a BIGINT of milliseconds.");
      case INTERVAL_YEAR_MONTH -> throw refused(path, type, "Use an INT of months.");
      case TIMESTAMP_WITH_TIME_ZONE ->
          throw refused(path, type, "Use TIMESTAMP_LTZ, and a STRING column for the zone.");
      case VARIANT -> throw refused(path, type, "Use a STRING that holds the JSON text.");
      case STRUCTURED_TYPE -> throw refused(path, type, "Use a ROW with the same fields.");
      case RAW -> throw refused(path, type, "Serialize the value and use BYTES.");
      default -> throw refused(path, type, "Cast it to a plain SQL type, such as STRING.");
    };
  }

  private static ColumnType withPrecision(Kind kind, LogicalType type) {
    return ColumnType.of(kind, LogicalTypeChecks.getPrecision(type));
  }

  private static LakestreamException refused(String path, LogicalType type, String fix) {
    return INVALID.error(
        "Cannot store column '%s' of type %s in a stream. %s", path, type.asSummaryString(), fix);
  }
}
