package dev.lakestream.internal.copy;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream's columns hold Debezium's change events.
 *
 * @param payload the row that holds the others, if events come with their schema
 */
public record Envelope(@Nullable Column payload, Column op, Column before, Column after) {
  public static Envelope of(CopyPolicy policy, List<Column> columns) {
    Column payload = find(columns, "payload", ColumnType.Kind.ROW);
    boolean wrapped = payload != null && find(columns, "op", ColumnType.Kind.STRING) == null;
    List<Column> fields = wrapped ? requireNonNull(payload).type().children() : columns;
    Column op = find(fields, "op", ColumnType.Kind.STRING);
    Column before = find(fields, "before", ColumnType.Kind.ROW);
    Column after = find(fields, "after", ColumnType.Kind.ROW);
    if (op == null || before == null || after == null) {
      throw INVALID.error(
          "Cannot set option '%s' to cdc: that needs the columns before ROW<...>, after ROW<...> and op STRING, which may be inside a row named payload. The columns are: %s.",
          policy.key(CopyOptions.MODE), UserNames.shown(Column.toSql(columns)));
    }
    for (Column field : after.type().children()) {
      if (StreamColumns.isReserved(field.name())) {
        throw INVALID.error(
            "Cannot make after.%s a column of copy %s: the name is reserved. Rename it.",
            field.name(), policy.name());
      }
    }
    return new Envelope(wrapped ? payload : null, op, before, after);
  }

  private static @Nullable Column find(List<Column> columns, String name, ColumnType.Kind kind) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(name) && column.type().kind() == kind)
        .findFirst()
        .orElse(null);
  }
}
