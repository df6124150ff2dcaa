package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class SqlUpsertReadTest extends SqlTest {
  private static final String COLUMNS =
      "n INT, id STRING, pos BIGINT METADATA FROM 'offset', PRIMARY KEY (id) NOT ENFORCED";
  private static final String TYPED = "'stream'='t'";
  private static final String FORMATTED =
      "'topic'='t', 'key.format'='json', 'value.format'='json', 'value.fields-include'='EXCEPT_KEY'";

  @BeforeEach
  void createStream() {
    lake.create("t", "id STRING, n INT", Map.of("partitions", "2", "primary-key", "id"));
  }

  private static Message put(String id, int n) {
    return keyed("{\"id\":\"" + id + "\"}", "{\"id\":\"%s\",\"n\":%d}".formatted(id, n));
  }

  private static Message delete(String id) {
    return keyed("{\"id\":\"" + id + "\"}", null);
  }

  @ParameterizedTest
  @ValueSource(strings = {TYPED, FORMATTED})
  void aRunningQuerySeesAKeyInsertedUpdatedAndDeleted(String options) throws Exception {
    TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());
    run(tables, table("t", COLUMNS, options));

    try (CloseableIterator<Row> changes = tables.executeSql("SELECT id, n FROM t").collect()) {
      lake.write("t", List.of(put("a", 1)));
      assertThat(changes.next()).hasToString("+I[a, 1]");
      lake.write("t", List.of(put("a", 2)));
      assertThat(changes.next()).hasToString("-U[a, 1]");
      assertThat(changes.next()).hasToString("+U[a, 2]");
      lake.write("t", List.of(delete("a")));
      assertThat(changes.next()).hasToString("-D[a, 2]");
    }
  }

  @Test
  void aBatchQueryGivesTheLatestRowOfEachKey() {
    lake.write(
        "t", List.of(put("a", 1), put("b", 1), put("c", 1), put("d", 1), delete("c"), delete("d")));
    lake.compact("t");
    lake.write("t", List.of(put("a", 20), delete("b"), put("c", 3), put("e", 1)));
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    run(
        tables,
        table("typed", COLUMNS, TYPED),
        table("formatted", COLUMNS, FORMATTED),
        table("log", "n INT", TYPED));

    List<String> latest = List.of("(a, 20)", "(c, 3)", "(e, 1)");
    assertThat(
            each(
                tables,
                "SELECT ROW(id, n) FROM typed",
                "SELECT ROW(id, n) FROM formatted",
                // Pruning the later records by this would bring replaced rows back.
                "SELECT id FROM typed WHERE n = 1",
                "SELECT COUNT(*) FROM (SELECT n FROM typed LIMIT 2)",
                "SELECT COUNT(*) FROM log"))
        .containsExactly(latest, latest, List.of("e"), List.of("2"), List.of("7"));
    assertThat(scanOf(tables, "SELECT * FROM typed WHERE pos < 1")).contains("filter=[]");
  }

  @Test
  void compactedTombstonesDeleteAndALimitCutsNoChangeOff() {
    lake.write("t", List.of(put("a", 1), delete("a"), put("a", 2)));
    lake.compact("t");
    TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());
    run(tables, table("t", COLUMNS, TYPED + ", 'scan.bounded.mode'='latest-offset'"));

    assertThat(LocalFlink.lines(tables, "SELECT n FROM t LIMIT 1"))
        .containsExactly("+I[1]", "-D[1]", "+I[2]");
  }

  @Test
  void whatCannotGiveTheLatestRowsIsRefused() {
    lake.create("plain", "id STRING NOT NULL, n INT", Map.of());
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    String[][] refusals = {
      {TYPED + ", 'scan.startup.mode'='latest-offset'", "read from the earliest offset"},
      {
        FORMATTED + ", 'scan.startup.mode'='group-offsets', 'cursor'='c'",
        "read from the earliest offset"
      },
      {FORMATTED + ", 'key.fields'='id'", "Cannot use option 'key.fields'"},
      {"'stream'='t', 'format'='csv'", "Set 'key.format'"},
      {"'stream'='plain'", "stream default.plain has none"},
      {"'stream-pattern'='t'", "no record of a key is the latest"},
    };
    for (String[] refusal : refusals) {
      run(tables, "DROP TEMPORARY TABLE IF EXISTS u", table("u", COLUMNS, refusal[0]));
      assertThat(failureOf(() -> tables.sqlQuery("SELECT * FROM u")))
          .as(refusal[0])
          .contains(refusal[1]);
    }
  }
}
