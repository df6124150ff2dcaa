package dev.lakestream.targets.internal.clickhouse;

import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import java.io.IOException;

/** The types and clauses that a server has. */
enum Dialect {
  /** Version 24 and later. */
  CURRENT,

  /**
   * Earlier ones, back to 18.16. Dates and times are numbers there, whose own types are too small.
   */
  OLD;

  static final String OFFSET = "_stream_offset";

  static Dialect ofVersion(String version) {
    return Integer.parseInt(version.substring(0, version.indexOf('.'))) >= 24 ? CURRENT : OLD;
  }

  /** Rows, maps and nested arrays are JSON, so that their fields can evolve as the stream's do. */
  static boolean isJson(Field field) {
    return field.type() == Field.Type.ARRAY
        ? !field.children().get(0).children().isEmpty()
        : !field.children().isEmpty();
  }

  /** ClickHouse has no null array. */
  static boolean isNullable(Field field) {
    return field.nullable() && (field.type() != Field.Type.ARRAY || isJson(field));
  }

  /** As the server spells it back. */
  String typeOf(Field field) {
    String type = isJson(field) ? "String" : plainType(field);
    return isNullable(field) ? "Nullable(" + type + ")" : type;
  }

  private String plainType(Field field) {
    return switch (field.type()) {
      case BOOLEAN -> this == CURRENT ? "Bool" : "UInt8";
      case TINYINT -> "Int8";
      case SMALLINT -> "Int16";
      case INT -> "Int32";
      // A version must have no sign.
      case BIGINT -> field.name().equals(OFFSET) ? "UInt64" : "Int64";
      case TIME -> "Int64";
      case FLOAT -> "Float32";
      case DOUBLE -> "Float64";
      case DECIMAL -> "Decimal(" + field.precision() + ", " + field.scale() + ")";
      case DATE -> this == CURRENT ? "Date32" : "Int32";
      case TIMESTAMP, TIMESTAMP_LTZ -> this == CURRENT ? "DateTime64(6, 'UTC')" : "Int64";
      case STRING, BYTES, ROW, MAP -> "String";
      case ARRAY -> "Array(" + typeOf(field.children().get(0)) + ")";
    };
  }

  /** A column as a key can hold it. */
  String keyOf(Field field) {
    return this == OLD && field.nullable()
        ? "assumeNotNull(" + Sql.name(field.name()) + ")"
        : Sql.name(field.name());
  }

  String partitionOf(Layout.Partition level) throws IOException {
    Field field = level.field();
    String value = keyOf(field);
    String time = value;
    if (this == OLD) {
      time =
          field.type() == Field.Type.DATE
              ? "toDate(toUInt16(" + value + "))"
              : "toDateTime(intDiv(" + value + ", 1000000), 'UTC')";
    }
    return switch (level.transform()) {
      case IDENTITY -> value;
      case YEAR -> "toYear(" + time + ")";
      case MONTH -> "toYYYYMM(" + time + ")";
      case DAY -> "toYYYYMMDD(" + time + ")";
      case HOUR -> "toStartOfHour(" + time + ")";
      case BUCKET -> "cityHash64(toString(" + value + ")) % " + level.width();
      case TRUNCATE ->
          switch (field.type()) {
            case STRING -> "substringUTF8(" + value + ", 1, " + level.width() + ")";
            case BYTES -> "substring(" + value + ", 1, " + level.width() + ")";
            case DECIMAL ->
                throw new IOException(
                    "ClickHouse cannot partition by truncating the decimal '"
                        + field.name()
                        + "'. Use bucket instead.");
            default -> "intDiv(" + value + ", " + level.width() + ")";
          };
    };
  }
}
