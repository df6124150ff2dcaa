package dev.lakestream.targets.internal.clickhouse;

import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates a table, or alters it to a layout. Each column's comment holds its field id, so that
 * renames can be told from drops, and any step can be repeated.
 */
final class TableDefinition {
  static final String DELETED = "_stream_deleted";
  private static final Pattern LABEL = Pattern.compile("lakestream:(\\d{1,9})(?::(\\S+))?");

  private final Sql sql;
  private final Copy copy;
  private final String table;
  private final Dialect dialect;
  private final List<Stored> columns = new ArrayList<>();

  /** {@code id} is -1 for a column that is not the job's. */
  private record Stored(String name, String type, int id, @Nullable String tableId) {}

  TableDefinition(Sql sql, Copy copy) throws IOException {
    this.sql = sql;
    this.copy = copy;
    this.table = Sql.name(copy.namespace()) + "." + Sql.name(copy.table());
    readColumns();
    // A table keeps its types when its server is upgraded.
    boolean hasOldTypes =
        columns.stream()
            .anyMatch(
                column ->
                    column.name().equals("_stream_timestamp") && column.type().equals("Int64"));
    this.dialect =
        hasOldTypes
            ? Dialect.OLD
            : Dialect.ofVersion(sql.select(List.of("version()"), "").get(0).get(0));
  }

  private void readColumns() throws IOException {
    columns.clear();
    for (List<String> column :
        sql.select(
            List.of("name", "type", "comment"),
            "FROM system.columns WHERE database = "
                + Sql.text(copy.namespace())
                + " AND table = "
                + Sql.text(copy.table()))) {
      Matcher label = LABEL.matcher(column.get(2));
      boolean ours = label.matches();
      columns.add(
          new Stored(
              column.get(0),
              column.get(1),
              ours ? Integer.parseInt(label.group(1)) : -1,
              ours ? label.group(2) : null));
    }
  }

  /** Quoted. */
  String table() {
    return table;
  }

  Dialect dialect() {
    return dialect;
  }

  boolean exists() {
    return !columns.isEmpty();
  }

  /** What tells the table from an earlier one of its name. Empty until it is defined. */
  Optional<String> id() {
    return columns.stream().flatMap(column -> Stream.ofNullable(column.tableId())).findFirst();
  }

  void apply(Layout layout) throws IOException {
    String id = id().orElseGet(() -> UUID.randomUUID().toString());
    TableClauses clauses = new TableClauses(dialect, layout, copy);
    if (exists()) {
      alter(layout, id);
      List<String> engine =
          sql.select(
                  List.of("engine_full"),
                  "FROM system.tables WHERE database = "
                      + Sql.text(copy.namespace())
                      + " AND name = "
                      + Sql.text(copy.table()))
              .get(0);
      for (String change : clauses.changesFrom(engine.get(0))) {
        alter(change);
      }
    } else {
      List<String> parts =
          new ArrayList<>(layout.fields().stream().map(field -> declaration(field, id)).toList());
      if (!layout.key().isEmpty()) {
        parts.add(DELETED + " UInt8");
      }
      String engine = clauses.engine();
      if (sql.select(
              List.of("name"), "FROM system.databases WHERE name = " + Sql.text(copy.namespace()))
          .isEmpty()) {
        sql.run("CREATE DATABASE IF NOT EXISTS " + Sql.name(copy.namespace()));
      }
      sql.run("CREATE TABLE " + table + " (" + String.join(", ", parts) + ") " + engine);
    }
    readColumns();
  }

  private void alter(Layout layout, String id) throws IOException {
    List<Field> fields = layout.fields();
    for (Stored column : List.copyOf(columns)) {
      Optional<Field> wanted =
          fields.stream().filter(field -> field.id() == column.id()).findFirst();
      if (column.id() >= 0 && wanted.isEmpty()) {
        alter("DROP COLUMN " + Sql.name(column.name()));
      } else if (wanted.isPresent()
          && !wanted.get().name().equals(column.name())
          && fields.stream().anyMatch(field -> field.name().equals(column.name()))) {
        // Its name is about to be another's.
        rename(column.name(), "_stream_renaming_" + column.id());
      }
    }
    readColumns();
    String place = dialect == Dialect.CURRENT ? " FIRST" : "";
    for (Field field : fields) {
      alter(field, id, place);
      place = " AFTER " + Sql.name(field.name());
    }
    readColumns();
    List<Integer> order = fields.stream().map(Field::id).toList();
    if (dialect == Dialect.CURRENT
        && !columns.stream().map(Stored::id).filter(order::contains).toList().equals(order)) {
      for (int at = 1; at < fields.size(); at++) {
        Field field = fields.get(at);
        alter(
            "MODIFY COLUMN "
                + Sql.name(field.name())
                + " "
                + dialect.typeOf(field)
                + " AFTER "
                + Sql.name(fields.get(at - 1).name()));
      }
    }
  }

  private void alter(Field field, String id, String place) throws IOException {
    Stored column =
        columns.stream()
            .filter(
                stored ->
                    stored.id() == field.id()
                        || (stored.id() < 0 && stored.name().equals(field.name())))
            .max(Comparator.comparingInt(Stored::id))
            .orElse(null);
    if (column == null) {
      alter("ADD COLUMN " + declaration(field, id) + place);
      return;
    }
    if (!column.name().equals(field.name())) {
      rename(column.name(), field.name());
    }
    if (!column.type().equals(dialect.typeOf(field))) {
      alter("MODIFY COLUMN " + Sql.name(field.name()) + " " + dialect.typeOf(field));
    }
    // So that the label never depends on what a server keeps of a modified column.
    if (column.id() < 0 || !column.type().equals(dialect.typeOf(field))) {
      alter("COMMENT COLUMN " + Sql.name(field.name()) + " " + label(field, id));
    }
  }

  private void rename(String from, String to) throws IOException {
    try {
      alter("RENAME COLUMN " + Sql.name(from) + " TO " + Sql.name(to));
    } catch (IOException e) {
      throw new IOException(
          "ClickHouse did not rename column '"
              + from
              + "'. It cannot for a column of a key, nor before version 20.4: leave rename out of the copy's option 'evolution'. "
              + e.getMessage(),
          e);
    }
  }

  private void alter(String change) throws IOException {
    sql.run("ALTER TABLE " + table + " " + change);
  }

  private String declaration(Field field, String id) {
    return Sql.name(field.name()) + " " + dialect.typeOf(field) + " COMMENT " + label(field, id);
  }

  private static String label(Field field, String id) {
    return Sql.text(
        "lakestream:" + field.id() + (field.name().equals(Dialect.OFFSET) ? ":" + id : ""));
  }
}
