package dev.lakestream.internal.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import java.math.BigInteger;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/**
 * The Parquet schema that Iceberg would give our columns, but with their names left as they are.
 */
final class ParquetSchemas {
  private static final int INT_DECIMAL_DIGITS = 9;

  private ParquetSchemas() {}

  static MessageType of(List<Column> columns) {
    return new MessageType("table", fields(columns));
  }

  private static Type[] fields(List<Column> columns) {
    return columns.stream().map(ParquetSchemas::field).toArray(Type[]::new);
  }

  private static Type field(Column column) {
    Repetition repetition = column.nullable() ? Repetition.OPTIONAL : Repetition.REQUIRED;
    return type(column.type(), repetition).named(column.name()).withId(column.id());
  }

  private static Types.Builder<?, ? extends Type> type(ColumnType type, Repetition repetition) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.primitive(BOOLEAN, repetition);
      case TINYINT, SMALLINT, INT -> Types.primitive(INT32, repetition);
      case BIGINT, TIME -> Types.primitive(INT64, repetition);
      case FLOAT -> Types.primitive(FLOAT, repetition);
      case DOUBLE -> Types.primitive(DOUBLE, repetition);
      case DECIMAL ->
          unscaled(type.precision(), repetition)
              .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
      case DATE -> Types.primitive(INT32, repetition).as(LogicalTypeAnnotation.dateType());
      case TIMESTAMP, TIMESTAMP_LTZ ->
          Types.primitive(INT64, repetition)
              .as(
                  LogicalTypeAnnotation.timestampType(
                      type.kind() == ColumnType.Kind.TIMESTAMP_LTZ,
                      LogicalTypeAnnotation.TimeUnit.MICROS));
      case STRING -> Types.primitive(BINARY, repetition).as(LogicalTypeAnnotation.stringType());
      case BYTES -> Types.primitive(BINARY, repetition);
      case ROW -> Types.buildGroup(repetition).addFields(fields(type.children()));
      case ARRAY ->
          Types.buildGroup(repetition)
              .as(LogicalTypeAnnotation.listType())
              .addField(new GroupType(Repetition.REPEATED, "list", fields(type.children())));
      case MAP ->
          Types.buildGroup(repetition)
              .as(LogicalTypeAnnotation.mapType())
              .addField(new GroupType(Repetition.REPEATED, "key_value", fields(type.children())));
    };
  }

  private static Types.PrimitiveBuilder<PrimitiveType> unscaled(int digits, Repetition repetition) {
    if (digits <= ColumnType.LONG_DECIMAL_DIGITS) {
      return Types.primitive(digits <= INT_DECIMAL_DIGITS ? INT32 : INT64, repetition);
    }
    int bytesWithSign = BigInteger.TEN.pow(digits).bitLength() / Byte.SIZE + 1;
    return Types.primitive(FIXED_LEN_BYTE_ARRAY, repetition).length(bytesWithSign);
  }
}
