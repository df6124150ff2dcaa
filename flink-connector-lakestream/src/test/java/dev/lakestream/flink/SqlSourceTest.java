package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static dev.lakestream.flink.TestLake.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Cursor;
import dev.lakestream.api.Header;
import dev.lakestream.api.Message;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class SqlSourceTest extends SqlTest {

  private String over(String stream, String table, String columns, String options) {
    return table(table, columns, "'stream'='" + stream + "'" + options);
  }

  /** Runs one scan of {@code t} for each hint, all in one job, and gives the ids that each read. */
  private static List<List<Integer>> idsWith(TableEnvironment tables, String... hints) {
    List<Row> rows =
        rows(
            tables,
            IntStream.range(0, hints.length)
                .mapToObj(i -> "SELECT " + i + ", id FROM t /*+ OPTIONS(" + hints[i] + ") */")
                .collect(Collectors.joining(" UNION ALL ")));
    return IntStream.range(0, hints.length)
        .mapToObj(
            i ->
                rows.stream()
                    .filter(row -> row.<Integer>getFieldAs(0) == i)
                    .map(row -> row.<Integer>getFieldAs(1))
                    .sorted()
                    .toList())
        .toList();
  }

  @Test
  void startsAndStopsWhereItIsTold() {
    lake.create("t", "id INT", Map.of("partitions", "2"));
    lake.writeIds("t", 0, 6, 2);
    lake.compact("t");
    lake.writeIds("t", 6, 10, 2);
    try (Cursor cursor = lake.log("t", 0).openCursor("c")) {
      cursor.acknowledge(3);
    }
    TableEnvironment tables = LocalFlink.lake(LocalFlink.batch(), lake.folder);
    String offsets = "'scan.startup.mode'='specific-offsets', 'scan.startup.specific-offsets'=";
    assertThat(
            idsWith(
                tables,
                "'scan.startup.mode'='latest-offset'",
                "'scan.startup.mode'='timestamp', 'scan.startup.timestamp-millis'='4500'",
                "'scan.startup.mode'='timestamp', 'scan.startup.timestamp-millis'='9000'",
                offsets + "'partition:0,offset:5;partition:1,offset:2'",
                "'scan.startup.mode'='group-offsets', 'cursor'='c'",
                "'scan.bounded.mode'='timestamp', 'scan.bounded.timestamp-millis'='3000'",
                "'scan.bounded.mode'='specific-offsets', 'scan.bounded.specific-offsets'='partition:1,offset:4'",
                "'scan.bounded.mode'='group-offsets', 'cursor'='c', 'scan.parallelism'='3'"))
        .containsExactly(
            List.of(),
            List.of(5, 6, 7, 8, 9),
            List.of(9),
            List.of(5, 7, 9),
            List.of(1, 3, 5, 7, 8, 9),
            List.of(0, 1, 2),
            List.of(1, 3, 5, 7),
            List.of(0, 2, 4, 6));

    assertThat(failureOf(() -> idsWith(tables, offsets + "'partition:0,offset:6'")))
        .contains("There is no offset 6 in partition 0 of stream default.t");
    assertThat(failureOf(() -> idsWith(tables, offsets + "'partition:2,offset:0'")))
        .contains("has no partition 2");
    assertThat(failureOf(() -> idsWith(tables, offsets + "'0:1'")))
        .contains("Name each partition once");

    lake.log("t", 0).trim(4);
    String trimmed = offsets + "'partition:0,offset:1;partition:1,offset:5'";
    assertThat(failureOf(() -> idsWith(tables, trimmed)))
        .contains("it was trimmed", "'scan.skip-trimmed-offsets' = 'true'");
    assertThat(idsWith(tables, trimmed + ", 'scan.skip-trimmed-offsets'='true'"))
        .containsExactly(List.of(8));
  }

  @Test
  void aTableIsItsOwnViewOfTheBytes() {
    lake.create("t", "id INT, name STRING, price DECIMAL(5,2)", Map.of("partitions", "1"));
    List<Header> headers =
        List.of(new Header("h", new byte[] {1}), new Header("h", new byte[] {2}));
    lake.write(
        "t",
        List.of(
            Message.of(new byte[] {7}, "{ \"name\":\"a\", \"id\":1 }".getBytes(UTF_8))
                .withHeaders(headers)
                .withTimestamp(5),
            Message.of(new byte[] {7}, null).withTimestamp(5),
            text("oops").withTimestamp(6),
            text("{\"id\":2}").withTimestamp(7)));
    String metadata =
        """
        topic STRING METADATA, `partition` INT METADATA, `offset` BIGINT METADATA,
        `timestamp` TIMESTAMP_LTZ(3) METADATA, `timestamp-type` STRING METADATA,
        headers MAP<STRING, BYTES> METADATA, `key` BYTES METADATA,
        `header-list` ARRAY<ROW<`key` STRING, `value` BYTES>> METADATA, `leader-epoch` INT METADATA
        """;
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    run(
        tables,
        over("t", "typed", "name STRING, id INT, " + metadata, ""),
        over("t", "unparsed", "line STRING, " + metadata, ", 'format'='raw'"));
    String first =
        "default.t, 0, 0, 1970-01-01T00:00:00.005Z, CreateTime, {h=[2]}, [7], [+I[h, [1]], +I[h, [2]]], null]";
    String last = "default.t, 0, 3, 1970-01-01T00:00:00.007Z, CreateTime, {}, null, [], null]";
    for (int pass = 0; pass < 2; pass++) {
      assertThat(lines(tables, "SELECT * FROM typed"))
          .containsExactly("+I[a, 1, " + first, "+I[null, 2, " + last);
      assertThat(lines(tables, "SELECT * FROM unparsed"))
          .containsExactly(
              "+I[{ \"name\":\"a\", \"id\":1 }, " + first,
              "+I[null, default.t, 0, 1, 1970-01-01T00:00:00.005Z, CreateTime, {}, [7], [], null]",
              "+I[oops, default.t, 0, 2, 1970-01-01T00:00:00.006Z, CreateTime, {}, null, [], null]",
              "+I[{\"id\":2}, " + last);
      lake.compact("t");
    }
    assertThat(tables.explainSql("SELECT `offset`, id FROM typed"))
        .contains("project=[id], metadata=[offset]");
    assertThat(lines(tables, "SELECT `offset`, id FROM typed"))
        .containsExactly("+I[0, 1]", "+I[3, 2]");
    assertThat(lines(tables, "SELECT COUNT(*) FROM typed")).containsExactly("+I[2]");
  }

  @Test
  void flinksFormatsRunOverARawStream() {
    lake.create("t", "line BYTES", Map.of("partitions", "1", "format", "raw"));
    lake.write("t", List.of(text("1|a"), text("2|b")));
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    run(
        tables,
        over("t", "csv", "id INT, name STRING", ", 'format'='csv', 'csv.field-delimiter'='|'"),
        over("t", "js", "id INT", ", 'value.format'='json'"),
        "INSERT INTO csv VALUES (3, 'c')");
    assertThat(lines(tables, "SELECT name FROM csv")).containsExactly("+I[a]", "+I[b]", "+I[c]");
    assertThat(failureOf(() -> rows(tables, "SELECT * FROM js")))
        .contains("Cannot deserialize the record at offset 0 of partition 0 of stream default.t");
  }

  @Test
  void aTableThatDoesNotFitItsStreamFailsAtPlanning() {
    lake.create("t", "id INT, r ROW<a INT>", Map.of());
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    String[][] refusals = {
      {"nope", "id INT", "", "Stream default.nope does not exist"},
      {"t", "idd INT", "", "has no column 'idd'"},
      {"t", "id BIGINT", "", "declares the column (id BIGINT), but stream default.t has (id INT)"},
      {"t", "id INT NOT NULL", "", "(id INT NOT NULL)"},
      {"t", "r ROW<b INT>", "", "has (r ROW<a INT>)"},
      {"t", "id INT", ", 'format'='yaml'", "Could not find any factory for identifier 'yaml'"},
      {"t", "id INT", ", 'format'='csv', 'csv.nope'='1'", "csv.nope"},
      {"t", "id INT", ", 'key.fields'='id'", "belongs to stream default.t"},
    };
    for (String[] refusal : refusals) {
      run(
          tables,
          "DROP TEMPORARY TABLE IF EXISTS u",
          over(refusal[0], "u", refusal[1], refusal[2]));
      assertThat(failureOf(() -> tables.explainSql("SELECT * FROM u"))).contains(refusal[3]);
    }
  }

  @Test
  void windowsFireByTheSlowestPartitionThoughSomeReadersHaveNone() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    // One partition is far ahead of the others, and is read first.
    lake.write("t", List.of(text("{\"id\":0}").withPartition(2).withTimestamp(1_000_000)));
    lake.writeIds("t", 0, 14, 2);
    TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());
    for (int readers : new int[] {1, 4}) {
      run(
          tables,
          over(
              "t",
              "u" + readers,
              "id INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts",
              ", 'scan.watermark.emit.strategy'='on-event', 'scan.parallelism'='" + readers + "'"));
    }
    String sums =
        "SELECT SUM(id) FROM TUMBLE(TABLE u%d, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end";
    try (CloseableIterator<Row> one = tables.executeSql(sums.formatted(1)).collect();
        CloseableIterator<Row> four = tables.executeSql(sums.formatted(4)).collect()) {
      assertThat(List.of(one.next(), four.next())).containsOnly(Row.of(45));
      lake.writeIds("t", 14, 24, 2);
      assertThat(List.of(one.next(), four.next())).containsOnly(Row.of(145));
    }
  }
}
