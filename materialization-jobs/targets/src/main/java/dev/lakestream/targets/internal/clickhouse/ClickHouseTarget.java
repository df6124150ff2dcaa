package dev.lakestream.targets.internal.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Layout;
import dev.lakestream.materialize.spi.Rows;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A ClickHouse table. A row that is written again replaces itself, so the bookmark follows the
 * rows, in a table of its own. It is kept under the table's id, so a table that is made anew has
 * none.
 */
final class ClickHouseTarget implements Target {
  private static final String BOOKMARKS = "lakestream_bookmarks";
  private static final int INSERT_BYTES = 16 << 20;

  private final Sql sql;
  private final Copy copy;
  private final TableDefinition definition;
  private final String bookmarks;
  private @Nullable RowBinary buffer;
  private String insert = "";
  private long commits;

  ClickHouseTarget(Sql sql, Copy copy) throws IOException {
    this.sql = sql;
    this.copy = copy;
    this.definition = new TableDefinition(sql, copy);
    this.bookmarks = Sql.name(copy.namespace()) + "." + BOOKMARKS;
  }

  @Override
  public Optional<String> bookmark() throws IOException {
    if (!definition.exists()) {
      return Optional.empty();
    }
    List<List<String>> last =
        definition.id().isEmpty() || !hasBookmarks()
            ? List.of()
            : sql.select(
                List.of("commits", "bookmark"),
                "FROM "
                    + bookmarks
                    + " WHERE table_id = "
                    + Sql.text(definition.id().get())
                    + " ORDER BY commits DESC LIMIT 1");
    if (!last.isEmpty()) {
      commits = Long.parseLong(last.get(0).get(0));
      return Optional.of(last.get(0).get(1));
    } else if (!sql.select(List.of("1"), "FROM " + definition.table() + " LIMIT 1").isEmpty()) {
      throw new IOException(
          "The ClickHouse table "
              + definition.table()
              + " has rows, and is not a copy. Drop it, or set the copy's option 'table' to another name.");
    }
    return Optional.empty();
  }

  private boolean hasBookmarks() throws IOException {
    return !sql.select(
            List.of("name"),
            "FROM system.tables WHERE database = "
                + Sql.text(copy.namespace())
                + " AND name = "
                + Sql.text(BOOKMARKS))
        .isEmpty();
  }

  @Override
  public void define(Layout layout) throws IOException {
    definition.apply(layout);
    if (commits == 0 && !hasBookmarks()) {
      sql.run(
          "CREATE TABLE IF NOT EXISTS "
              + bookmarks
              + " (table_id String, commits UInt64, bookmark String) ENGINE = ReplacingMergeTree(commits) ORDER BY table_id");
    }
    buffer = new RowBinary(definition.dialect(), layout);
    Stream<String> names = layout.fields().stream().map(field -> Sql.name(field.name()));
    insert =
        Stream.concat(
                names, layout.key().isEmpty() ? Stream.empty() : Stream.of(TableDefinition.DELETED))
            .collect(
                Collectors.joining(
                    ", ", "INSERT INTO " + definition.table() + " (", ") FORMAT RowBinary\n"));
  }

  @Override
  public void write(Rows rows) throws IOException {
    RowBinary open = requireNonNull(buffer);
    for (int row = 0; row < rows.size(); row++) {
      open.add(rows, row);
      if (open.size() >= INSERT_BYTES) {
        flush();
      }
    }
  }

  @Override
  public void flush() throws IOException {
    if (buffer != null && buffer.size() > 0) {
      sql.send(insert.strip(), insertSettings(), buffer.take(insert));
    }
  }

  @Override
  public void commit(String bookmark) throws IOException {
    String statement = "INSERT INTO " + bookmarks;
    String values =
        " VALUES ("
            + Sql.text(definition.id().orElseThrow())
            + ", "
            + ++commits
            + ", "
            + Sql.text(bookmark)
            + ")";
    sql.send(statement, insertSettings(), (statement + values).getBytes(UTF_8));
  }

  /** An insert must be stored before its answer, and a backlog may span many partitions. */
  private String insertSettings() {
    return definition.dialect() == Dialect.CURRENT
        ? "&async_insert=0&max_partitions_per_insert_block=0"
        : "";
  }

  @Override
  public Optional<String> location() {
    return Optional.of(definition.table() + " at " + sql.server());
  }
}
