package dev.lakestream.internal.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * One version of the columns that a user declared for a stream.
 *
 * @param version counts from 1; each WAL index record names the version it was written under
 */
public record StreamSchema(int version, List<Column> columns) implements Serializable {
  public StreamSchema {
    columns = List.copyOf(columns);
  }

  /** Checks the columns and gives each, at every depth, a field id. */
  public static StreamSchema create(List<Column> columns) {
    SchemaRules.check(columns);
    return new StreamSchema(
        1, numbered(withoutIds(columns), new AtomicInteger(StreamColumns.LAST_RESERVED_ID)));
  }

  private static List<Column> withoutIds(List<Column> columns) {
    return columns.stream()
        .map(
            c ->
                new Column(
                    0,
                    c.name(),
                    c.type().withChildren(withoutIds(c.type().children())),
                    c.nullable(),
                    c.comment()))
        .toList();
  }

  /** The same from a SQL column list. */
  public static StreamSchema parse(String columns) {
    return create(ColumnParser.parse(columns));
  }

  /** Gives the next ids to the fields that have none. */
  static List<Column> numbered(List<Column> columns, AtomicInteger lastId) {
    List<Column> numbered = new ArrayList<>();
    for (Column column : columns) {
      int id = column.id() == 0 ? lastId.incrementAndGet() : column.id();
      ColumnType type = column.type().withChildren(numbered(column.type().children(), lastId));
      numbered.add(new Column(id, column.name(), type, column.nullable(), column.comment()));
    }
    return numbered;
  }

  public Optional<Column> findColumn(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  /** The user's columns as the table has them: nullable, because a tombstone has no values. */
  public List<Column> userTableColumns() {
    return columns.stream()
        .map(c -> new Column(c.id(), c.name(), c.type(), true, c.comment()))
        .toList();
  }

  /** The columns of the stream's data files and table: the user's, then the stream columns. */
  public List<Column> tableColumns() {
    return Stream.concat(userTableColumns().stream(), StreamColumns.ALL.stream()).toList();
  }

  /** One of the {@link #tableColumns()}, which must exist. */
  public Column tableColumn(String name) {
    return tableColumns().stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
