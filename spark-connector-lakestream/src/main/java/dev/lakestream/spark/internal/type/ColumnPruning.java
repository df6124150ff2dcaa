package dev.lakestream.spark.internal.type;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Finds the parts of a stream's columns that Spark names. */
public final class ColumnPruning {
  private ColumnPruning() {}

  /** The required columns, each with only its required fields, at any depth. */
  public static List<Column> prune(List<Column> columns, StructType required) {
    return Arrays.stream(required.fields())
        .map(field -> prune(named(columns, field.name()).orElseThrow(), field.dataType()))
        .toList();
  }

  /** A column, or a field inside ROW columns. */
  public static Optional<Column> find(List<Column> columns, List<String> path) {
    Optional<Column> first = named(columns, path.get(0));
    return path.size() == 1
        ? first
        : first
            .filter(column -> column.type().kind() == ColumnType.Kind.ROW)
            .flatMap(row -> find(row.type().children(), path.subList(1, path.size())));
  }

  private static Column prune(Column column, DataType required) {
    List<Column> parts = column.type().children();
    List<Column> kept = parts;
    if (required instanceof StructType struct && struct.size() > 0) {
      kept = prune(parts, struct);
    } else if (required instanceof ArrayType array) {
      kept = List.of(prune(parts.get(0), array.elementType()));
    } else if (required instanceof MapType map) {
      // A key stays whole: without some of its fields it might equal another.
      kept = List.of(parts.get(0), prune(parts.get(1), map.valueType()));
    }
    return StreamColumns.ALL.contains(column)
        ? column
        : column.withType(column.type().withChildren(kept));
  }

  // A nested name may come as the query spelled it. No two of a row's differ only in case.
  private static Optional<Column> named(List<Column> columns, String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }
}
