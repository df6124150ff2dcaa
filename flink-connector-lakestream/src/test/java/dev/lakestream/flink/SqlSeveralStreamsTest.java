package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static dev.lakestream.flink.TestLake.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SqlSeveralStreamsTest extends SqlTest {
  private static final Map<String, String> ONE_PARTITION = Map.of("partitions", "1");
  private static final String COLUMNS = "id INT, r ROW<b STRING, a INT>, topic STRING METADATA";

  private void fill(String stream, int id) {
    lake.write(
        stream,
        List.of(text("{\"n\":-1,\"id\":%d,\"r\":{\"a\":%d,\"b\":\"x\"}}".formatted(id, 10 * id))));
  }

  @Test
  void streamsMayDifferInFieldIdsAndOrder() {
    lake.create("s1", "id INT, r ROW<a INT, b STRING>", ONE_PARTITION);
    lake.create("s2", "n INT, r ROW<b STRING, c DATE, a INT>, id INT", ONE_PARTITION);
    lake.create("other", "id STRING", ONE_PARTITION);
    fill("s1", 1);
    fill("s2", 2);
    lake.compact("s1");
    lake.compact("s2");
    fill("s2", 3);
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    run(
        tables,
        table("listed", COLUMNS, "'stream'='s1;default.s2'"),
        table("matched", COLUMNS, "'topic-pattern'='s[0-9]'"),
        table("formatted", COLUMNS, "'topic-pattern'='s[0-9]', 'format'='json'"),
        table("misfit", COLUMNS, "'stream'='s1;other'"));

    List<String> asTopics = List.of("(s1, 1, 10)", "(s2, 2, 20)", "(s2, 3, 30)");
    assertThat(
            each(
                tables,
                "SELECT ROW(topic, r) FROM listed",
                // In s2, the field id of s1's column id is that of n.
                "SELECT id FROM listed WHERE id > 0",
                "SELECT ROW(topic, id, t.r.a) FROM matched t",
                "SELECT ROW(topic, id, t.r.a) FROM formatted t"))
        .containsExactly(
            List.of("(default.s1, (x, 10))", "(default.s2, (x, 20))", "(default.s2, (x, 30))"),
            List.of("1", "2", "3"),
            asTopics,
            asTopics);
    assertThat(failureOf(() -> tables.sqlQuery("SELECT * FROM misfit")))
        .contains("stream default.other has (id STRING)");
  }

  @Test
  void aDiscoveredStreamIsReadIfItsColumnsFit() throws Exception {
    lake.create("s1", "id INT, r ROW<a INT, b STRING>", ONE_PARTITION);
    fill("s1", 1);
    TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());
    run(
        tables,
        table(
            "t",
            COLUMNS,
            "'stream-pattern'='s[0-9]', 'scan.topic-partition-discovery.interval'='50 ms'"));

    try (CloseableIterator<Row> rows =
        tables.executeSql("SELECT id, r FROM t WHERE id > 0").collect()) {
      assertThat(rows.next()).hasToString("+I[1, +I[x, 10]]");
      lake.create("s2", "r ROW<b STRING, a INT>, id INT", ONE_PARTITION);
      fill("s2", 2);
      assertThat(rows.next()).hasToString("+I[2, +I[x, 20]]");
      lake.create("s3", "id INT", ONE_PARTITION);
      assertThat(failureOf(rows::next)).contains("Stream default.s3 has no column 'r'");
    }
  }
}
