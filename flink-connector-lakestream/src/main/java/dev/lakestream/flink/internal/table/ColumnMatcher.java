package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds, by name, a stream's column for each physical column of a table. The table may have a
 * subset of the stream's columns, in any order.
 */
public enum ColumnMatcher {
  /** A ROW may likewise have a subset of its fields. NOT NULL needs the stream to promise it. */
  READING,
  /** A ROW has the stream's fields, in the stream's order. Nullability may differ. */
  WRITING;

  /** The stream's columns, whole. Fails if one is missing or of another type. */
  public List<Column> match(List<Column> declared, StreamDescriptor stream) {
    return declared.stream().map(column -> match(column, stream)).toList();
  }

  /** Fails unless the stream's primary key is of these columns. */
  public static void checkPrimaryKey(List<String> declared, StreamDescriptor stream) {
    List<String> stored = stream.primaryKey().stream().map(Column::name).toList();
    if (!Set.copyOf(stored).equals(Set.copyOf(declared))) {
      throw INVALID.error(
          "The table has the PRIMARY KEY (%s), but stream %s has %s. Declare the stream's own, or say how its keys are encoded with 'key.format' and 'value.format'.",
          String.join(", ", declared),
          stream.id(),
          stored.isEmpty() ? "none" : "(" + String.join(", ", stored) + ")");
    }
  }

  boolean fits(List<Column> declared, StreamDescriptor stream) {
    return allAmong(declared, stream.schema().columns());
  }

  private Column match(Column declared, StreamDescriptor stream) {
    StreamSchema schema = stream.schema();
    Column stored =
        schema
            .findColumn(declared.name())
            .orElseThrow(
                () ->
                    INVALID.error(
                        "Stream %s has no column '%s'. Declare only columns that it has: %s.",
                        stream.id(), declared.name(), Column.toSql(schema.columns())));
    if (!fits(declared, stored)) {
      throw INVALID.error(
          "The table declares the column (%s), but stream %s has (%s). Declare it as the stream does, and cast it in the query.",
          declared, stream.id(), stored);
    }
    return stored;
  }

  private boolean fits(Column declared, Column stored) {
    ColumnType mine = declared.type();
    ColumnType theirs = stored.type();
    return declared.name().equals(stored.name())
        && !(this == READING && stored.nullable() && !declared.nullable())
        && mine.kind() == theirs.kind()
        // Flink's planner drops the precision of TIME.
        && (mine.precision() == theirs.precision() || mine.kind() == ColumnType.Kind.TIME)
        && mine.scale() == theirs.scale()
        && (this == READING
            ? allAmong(mine.children(), theirs.children())
            : allInOrder(mine.children(), theirs.children()));
  }

  private boolean allAmong(List<Column> declared, List<Column> stored) {
    return declared.stream().allMatch(mine -> stored.stream().anyMatch(its -> fits(mine, its)));
  }

  private boolean allInOrder(List<Column> declared, List<Column> stored) {
    return declared.size() == stored.size()
        && IntStream.range(0, stored.size()).allMatch(i -> fits(declared.get(i), stored.get(i)));
  }
}
