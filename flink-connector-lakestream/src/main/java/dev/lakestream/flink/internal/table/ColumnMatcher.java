package dev.lakestream.flink.internal.table;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamSchema;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;

/** Finds, by name, the stream's column for each physical column of a table. */
final class ColumnMatcher {
  private ColumnMatcher() {}

  /** A table that is read may not promise NOT NULL where the stream does not. */
  static List<Column> match(RowType physical, StreamDescriptor stream, boolean reading) {
    return FlinkTypes.toColumns(physical).stream()
        .map(declared -> match(declared, stream, reading))
        .toList();
  }

  private static Column match(Column declared, StreamDescriptor stream, boolean reading) {
    StreamSchema schema = stream.schema();
    Column stored =
        schema
            .findColumn(declared.name())
            .orElseThrow(
                () ->
                    INVALID.error(
                        "Stream %s has no column '%s'. Declare only columns that it has: %s.",
                        stream.id(), declared.name(), Column.toSql(schema.columns())));
    if (!fits(declared, stored, reading)) {
      throw INVALID.error(
          "The table declares the column (%s), but stream %s has (%s). Declare it as the stream does, and cast it in the query.",
          declared, stream.id(), stored);
    }
    return stored;
  }

  private static boolean fits(Column declared, Column stored, boolean reading) {
    ColumnType mine = declared.type();
    ColumnType theirs = stored.type();
    return declared.name().equals(stored.name())
        && !(reading && stored.nullable() && !declared.nullable())
        && mine.kind() == theirs.kind()
        && (mine.precision() == theirs.precision() || mine.kind() == ColumnType.Kind.TIME)
        && mine.scale() == theirs.scale()
        && mine.children().size() == theirs.children().size()
        && IntStream.range(0, mine.children().size())
            .allMatch(i -> fits(mine.children().get(i), theirs.children().get(i), reading));
  }
}
