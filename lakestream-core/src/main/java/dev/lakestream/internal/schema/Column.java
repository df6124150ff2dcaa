package dev.lakestream.internal.schema;

import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a part of one: a row's field, an array's element, a map's key or value.
 *
 * @param id its Iceberg field id, or 0 until {@link StreamSchema#create} gives it one
 */
public record Column(
    int id, String name, ColumnType type, boolean nullable, @Nullable String comment)
    implements Serializable {

  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** A column that has no id yet. */
  public static Column of(String name, ColumnType type, boolean nullable) {
    return new Column(0, name, type, nullable, null);
  }

  public Column withType(ColumnType newType) {
    return new Column(id, name, newType, nullable, comment);
  }

  public Column withNullable(boolean mayBeNull) {
    return new Column(id, name, type, mayBeNull, comment);
  }

  public Column withName(String newName) {
    return new Column(id, newName, type, nullable, comment);
  }

  /** The columns as {@link ColumnParser} reads them. */
  public static String toSql(List<Column> columns) {
    return columns.stream().map(Column::toString).collect(Collectors.joining(", "));
  }

  String typeSql() {
    return nullable ? type.toString() : type + " NOT NULL";
  }

  @Override
  public String toString() {
    String quoted = PLAIN_NAME.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`";
    return quoted + " " + typeSql();
  }
}
