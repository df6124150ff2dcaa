package dev.lakestream.spark.internal.type;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Column types to and from Spark's. */
public final class SparkTypes {
  private static final int MICROSECOND_DIGITS = 6;

  private static final Map<DataType, ColumnType> SCALARS =
      Stream.concat(
              Stream.of(
                      ColumnType.Kind.BOOLEAN,
                      ColumnType.Kind.TINYINT,
                      ColumnType.Kind.SMALLINT,
                      ColumnType.Kind.INT,
                      ColumnType.Kind.BIGINT,
                      ColumnType.Kind.FLOAT,
                      ColumnType.Kind.DOUBLE,
                      ColumnType.Kind.DATE,
                      ColumnType.Kind.STRING,
                      ColumnType.Kind.BYTES)
                  .map(ColumnType::of),
              Stream.of(ColumnType.Kind.TIMESTAMP, ColumnType.Kind.TIMESTAMP_LTZ)
                  .map(kind -> ColumnType.of(kind, MICROSECOND_DIGITS)))
          .collect(Collectors.toUnmodifiableMap(SparkTypes::toSpark, type -> type));

  private SparkTypes() {}

  public static StructType toSpark(List<Column> columns) {
    return new StructType(columns.stream().map(SparkTypes::toField).toArray(StructField[]::new));
  }

  public static DataType toSpark(ColumnType type) {
    List<Column> parts = type.children();
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case TINYINT -> DataTypes.ByteType;
      case SMALLINT -> DataTypes.ShortType;
      case INT -> DataTypes.IntegerType;
      // A time is microseconds since midnight, as it is in the Iceberg table.
      case BIGINT, TIME -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case DECIMAL -> DataTypes.createDecimalType(type.precision(), type.scale());
      case DATE -> DataTypes.DateType;
      case TIMESTAMP -> DataTypes.TimestampNTZType;
      case TIMESTAMP_LTZ -> DataTypes.TimestampType;
      case STRING -> DataTypes.StringType;
      case BYTES -> DataTypes.BinaryType;
      case ROW -> toSpark(parts);
      case ARRAY ->
          DataTypes.createArrayType(toSpark(parts.get(0).type()), parts.get(0).nullable());
      case MAP ->
          DataTypes.createMapType(
              toSpark(parts.get(0).type()), toSpark(parts.get(1).type()), parts.get(1).nullable());
    };
  }

  /** {@code path} names the column in errors. */
  public static ColumnType fromSpark(String path, DataType type) {
    if (type instanceof DecimalType decimal) {
      return ColumnType.decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof StructType struct) {
      return ColumnType.row(
          Arrays.stream(struct.fields()).map(field -> fromField(path, field)).toList());
    } else if (type instanceof ArrayType array) {
      return ColumnType.array(
          fromSpark(path + ".element", array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return ColumnType.map(
          fromSpark(path + ".key", map.keyType()),
          fromSpark(path + ".value", map.valueType()),
          map.valueContainsNull());
    }
    ColumnType scalar = SCALARS.get(type);
    if (scalar == null) {
      throw INVALID.error(
          "Cannot store column '%s' of type %s. Use %s.",
          path,
          type.sql(),
          type instanceof StringType
              ? "STRING, with no length or collation"
              : "a boolean, number, string, binary, date, timestamp, struct, array or map type");
    }
    return scalar;
  }

  private static StructField toField(Column column) {
    StructField field =
        DataTypes.createStructField(column.name(), toSpark(column.type()), column.nullable());
    return column.comment() == null ? field : field.withComment(column.comment());
  }

  private static Column fromField(String parent, StructField field) {
    return new Column(
        0,
        field.name(),
        fromSpark(parent + "." + field.name(), field.dataType()),
        field.nullable(),
        field.getComment().isDefined() ? field.getComment().get() : null);
  }
}
