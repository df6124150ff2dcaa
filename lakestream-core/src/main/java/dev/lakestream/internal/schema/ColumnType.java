package dev.lakestream.internal.schema;

import java.io.Serializable;
import java.util.List;

/**
 * The type of a column. Each is stored as an Iceberg type, and also remembers what Iceberg does
 * not: the width of small integers and the precision of times.
 *
 * @param precision digits of a decimal, or fraction digits of a time or timestamp; else 0
 * @param scale fraction digits of a decimal; else 0
 * @param children a row's fields, an array's element, or a map's key and value; else empty
 */
public record ColumnType(Kind kind, int precision, int scale, List<Column> children)
    implements Serializable {

  /** The most digits of a decimal that is held in a long. */
  public static final int LONG_DECIMAL_DIGITS = 18;

  public static final ColumnType BOOLEAN = of(Kind.BOOLEAN);
  public static final ColumnType INT = of(Kind.INT);
  public static final ColumnType BIGINT = of(Kind.BIGINT);
  public static final ColumnType STRING = of(Kind.STRING);
  public static final ColumnType BYTES = of(Kind.BYTES);

  /** The kinds of type. Their names are stored, and are their SQL spellings. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    /** Days since 1970-01-01. */
    DATE,
    /** Microseconds since midnight, in whole milliseconds. */
    TIME,
    /** Microseconds since 1970-01-01 00:00 on a wall clock, with no zone. */
    TIMESTAMP,
    /** Microseconds since 1970-01-01 00:00 UTC. */
    TIMESTAMP_LTZ,
    STRING,
    BYTES,
    ROW,
    ARRAY,
    MAP
  }

  public ColumnType {
    children = List.copyOf(children);
  }

  /** A type that takes no parameter. */
  public static ColumnType of(Kind kind) {
    return new ColumnType(kind, 0, 0, List.of());
  }

  /** A time or timestamp with that many fraction digits. */
  public static ColumnType of(Kind kind, int precision) {
    return new ColumnType(kind, precision, 0, List.of());
  }

  public static ColumnType decimal(int precision, int scale) {
    return new ColumnType(Kind.DECIMAL, precision, scale, List.of());
  }

  public static ColumnType row(List<Column> fields) {
    return new ColumnType(Kind.ROW, 0, 0, fields);
  }

  public static ColumnType array(ColumnType element, boolean elementsNullable) {
    return new ColumnType(
        Kind.ARRAY, 0, 0, List.of(Column.of("element", element, elementsNullable)));
  }

  public static ColumnType map(ColumnType key, ColumnType value, boolean valuesNullable) {
    return new ColumnType(
        Kind.MAP,
        0,
        0,
        List.of(Column.of("key", key, false), Column.of("value", value, valuesNullable)));
  }

  public ColumnType withChildren(List<Column> newChildren) {
    return new ColumnType(kind, precision, scale, newChildren);
  }

  /** The type as {@link ColumnParser} reads it. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + precision + "," + scale + ")";
      case TIME, TIMESTAMP, TIMESTAMP_LTZ -> kind + "(" + precision + ")";
      case ROW -> "ROW<" + Column.toSql(children) + ">";
      case ARRAY -> "ARRAY<" + children.get(0).typeSql() + ">";
      case MAP -> "MAP<" + children.get(0).type() + ", " + children.get(1).typeSql() + ">";
      default -> kind.name();
    };
  }
}
