package dev.lakestream.targets;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.materialize.copies.TargetContract;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What holds on every version of ClickHouse. */
abstract class ClickHouseContract extends TargetContract {
  abstract TargetServer server();

  /** What leaves out the deleted keys of a table that has keys. */
  abstract String liveOnly();

  @Override
  protected String target() {
    return "clickhouse";
  }

  @Override
  protected List<String> connection() {
    return server().connection("clickhouse");
  }

  @Override
  protected List<String> rows(String table, String... columns) throws Exception {
    String values =
        Stream.of(columns)
            .map(column -> "hex(ifNull(toString(" + quoted(column) + "), 'null'))")
            .collect(Collectors.joining(", "));
    return query(
            "SELECT "
                + values
                + " FROM "
                + name(table)
                + " FINAL "
                + (columns(table).contains("_stream_deleted") ? liveOnly() : ""))
        .stream()
        .map(line -> new String(HexFormat.of().parseHex(line.replace("\t", "7C")), UTF_8))
        .toList();
  }

  @Override
  protected List<String> columns(String table) throws Exception {
    return query("DESCRIBE " + name(table)).stream().map(line -> line.split("\t", 2)[0]).toList();
  }

  @Override
  protected void drop(String table) throws Exception {
    query("DROP TABLE " + name(table));
  }

  List<String> query(String sql) throws Exception {
    return server().send("POST", "/", sql).lines().toList();
  }

  String name(String table) {
    return lake.id.namespace() + "." + quoted(table);
  }

  private static String quoted(String name) {
    return "`" + name.replace("`", "\\`") + "`";
  }

  /** Each column of {@link EveryType} as text, and then those of a row with no values. */
  List<String> everyType() throws Exception {
    create(EveryType.COLUMNS, ".partitions=1");
    lake.write(record("1", EveryType.ROW), record("2", "{}"));
    lake.copy("c");
    lake.copy("c");
    return rows(
        TABLE,
        columns(TABLE).stream().filter(column -> !column.startsWith("_")).toArray(String[]::new));
  }

  @Test
  void partitionsAndSortsByWhatItIsTold() throws Exception {
    create(
        "id BIGINT, name STRING, at TIMESTAMP_LTZ(3), due DATE",
        "partition-by=day(at), year(due), bucket(1, id), truncate(1, name), truncate(10, id)",
        "sort-by=name",
        "properties.index_granularity=1024");
    lake.write(
        record("1", "{'id':17,'name':'ab','at':'2026-01-31T23:00:00Z','due':'2025-06-01'}"),
        record("2", "{}"));
    lake.copy("c");
    lake.copy("c");

    assertThat(
            query(
                "SELECT partition FROM system.parts WHERE database = '"
                    + lake.id.namespace()
                    + "' AND table = '"
                    + TABLE
                    + "'"))
        .map(partition -> partition.replaceAll("[\\\\' ]", ""))
        .hasSize(2)
        .contains("(20260131,2025,0,a,1)");
    assertThat(query("SHOW CREATE TABLE " + name(TABLE)).get(0))
        .containsPattern("ORDER BY \\(\\S*name\\S*, _stream_partition")
        .contains("index_granularity = 1024");
  }

  @Test
  void takesAnEmptyTableThatTheUserHasMadeButNoneWithRows() throws Exception {
    create(COLUMNS, ".copy.d.target=clickhouse");
    query("CREATE DATABASE " + lake.id.namespace());
    for (String table : List.of(TABLE, "orders_d")) {
      query(
          "CREATE TABLE "
              + name(table)
              + " (own String, _stream_partition Int32, _stream_offset UInt64) ENGINE = ReplacingMergeTree() ORDER BY (_stream_partition, _stream_offset)");
    }
    query("INSERT INTO " + name("orders_d") + " VALUES ('mine', 0, 0)");
    lake.write(put(1, "a"));
    lake.copy("c");
    lake.copy("c");

    assertThat(rows(TABLE, "id", "name", "own")).containsExactly("1|a|");
    assertThat(lake.failureOf("d")).contains("has rows, and is not a copy");
    assertThat(columns("orders_d")).hasSize(3);
  }

  @Test
  void refusesWhatItCannotDo() {
    create(COLUMNS, ".key.fields=id", "mode=upsert", "partition-by=name");
    assertThat(lake.failureOf("c")).contains("may name only key columns");
    lake.set("copy.c.partition-by=", "copy.c.sort-by=id DESC");
    assertThat(lake.failureOf("c")).contains("sorts only upward");
    lake.set("copy.c.compression=gzip");
    assertThat(lake.failureOf("c"))
        .contains("Target clickhouse cannot do what option 'copy.c.compression' asks");
  }
}
