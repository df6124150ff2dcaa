package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(600)
class SqlPushdownTest extends SqlTest {
  private static final String STORED =
      "id INT, big BIGINT, d DECIMAL(9,2), f FLOAT, s STRING, flag BOOLEAN, dt DATE, tm TIME(3), wall TIMESTAMP(3), ltz TIMESTAMP_LTZ(3), r ROW<a INT, q ROW<z STRING, y INT>>";
  private static final String METADATA =
      ", p INT METADATA FROM 'partition', o BIGINT METADATA FROM 'offset', ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'";
  private static final String AS_WALL_TIME = "id INT, ts TIMESTAMP(3) METADATA FROM 'timestamp'";

  /** The last two are in one order in UTF-8, and in the other in UTF-16. */
  private static final List<String> WORDS =
      List.of("a", "ab", "b", "ba", "c", "é", "\uFB01", "\uD83D\uDE00");

  private static final List<String> OPERATORS = List.of("=", "<>", "<", "<=", ">", ">=");
  private static final int STEPS = 8;

  private final TableEnvironment batch = LocalFlink.tables(LocalFlink.batch());

  @BeforeEach
  void declare() {
    lake.create("t", STORED, Map.of("partitions", "2"));
    run(
        batch,
        table("t", STORED + METADATA, "'stream'='t'"),
        table(
            "w",
            AS_WALL_TIME + ", WATERMARK FOR ts AS ts",
            "'stream'='t', 'format'='json', 'json.fail-on-missing-field'='false'"));
  }

  /** Each step is an hour later than the last, and has higher values. The fourth has nulls. */
  private static Message record(int id, int step) {
    Instant time = Instant.parse("2026-01-10T00:00:00Z").plusSeconds(3600L * step);
    String wall = time.toString().replace("Z", "");
    String values =
        step == 3
            ? ""
            : """
              ,"big":%1$d,"d":%1$d.25,"f":%1$d.1,"s":"%2$s","flag":%3$b,"dt":"2026-01-1%1$d","tm":"10:00:0%1$d.5",
              "wall":"%4$s","ltz":"%4$sZ","r":{"a":%1$d,"q":{"z":"%2$s","y":%5$d}}"""
                .formatted(step, WORDS.get(step), step > 4, wall, id);
    return text("{\"id\":" + id + values + "}")
        .withPartition(step % 2)
        .withTimestamp(time.toEpochMilli());
  }

  /** Every step has a Parquet file, and then a WAL object, to itself. */
  private void fill() {
    for (int id = 0; id < 2 * STEPS; id++) {
      lake.write("t", List.of(record(id, id % STEPS)));
      if (id < STEPS && id % 2 == 1) {
        lake.compact("t");
      }
    }
  }

  private static String randomCondition(Random random, int depth) {
    if (depth > 0 && random.nextInt(3) > 0) {
      String both =
          randomCondition(random, depth - 1)
              + (random.nextBoolean() ? " AND " : " OR ")
              + randomCondition(random, depth - 1);
      return (random.nextInt(3) == 0 ? "NOT (" : "(") + both + ")";
    }
    int n = random.nextInt(STEPS);
    String word = "'" + WORDS.get(n) + "'";
    // The session is an hour ahead of UTC.
    String wall = "TIMESTAMP '2026-01-10 0" + n + ":00:00'";
    String instant = "CAST(" + wall + " AS TIMESTAMP_LTZ(3))";
    List<String> conditions =
        List.of(
            "big ? " + n,
            n + " ? big",
            "big ? " + n + ".5",
            "big IN (" + n + ", 6)",
            "CAST(id AS BIGINT) ? " + n,
            "d ? " + n + ".25",
            "d ? " + n,
            "CAST(d AS INT) ? " + n,
            "f ? " + n + ".1",
            "f ? CAST(" + n + ".1 AS FLOAT)",
            "s ? " + word,
            "s LIKE 'b%'",
            "flag",
            "big IS NULL",
            "t.r.a ? " + n,
            "t.r.q.z ? " + word,
            "t.r.q.y IS NULL",
            "dt ? DATE '2026-01-1" + n + "'",
            "tm ? TIME '10:00:0" + n + "'",
            "wall ? " + wall,
            "wall ? " + instant,
            "ltz ? " + wall,
            "ltz ? " + instant,
            "ts ? " + wall,
            "ts ? " + instant,
            "CAST(ts AS TIMESTAMP(3)) ? " + wall,
            "p ? " + n % 2,
            "o ? " + n);
    return conditions
        .get(random.nextInt(conditions.size()))
        .replace("?", OPERATORS.get(random.nextInt(OPERATORS.size())));
  }

  @Test
  void filtersKeepTheSameRowsWhetherOrNotTheyPrune() {
    fill();
    batch.getConfig().setLocalTimeZone(ZoneId.of("Europe/Paris"));
    batch.getConfig().set("parallelism.default", "1");
    List<String> conditions =
        new ArrayList<>(
            List.of(
                "tm = TIME '10:00:02.5'",
                "s > '\uFB01'",
                "f = CAST(2.1 AS FLOAT)",
                "ts = TIMESTAMP '2026-01-10 03:00:00'",
                "ltz BETWEEN TIMESTAMP '2026-01-10 02:00:00' AND TIMESTAMP '2026-01-10 05:00:00'",
                "wall = CAST(TIMESTAMP '2026-01-10 02:00:00' AS TIMESTAMP_LTZ(3))",
                "t.r.a IS NULL",
                "EXTRACT(HOUR FROM wall) = 2 OR FLOOR(wall TO HOUR) > wall - INTERVAL '1' SECOND",
                "JSON_VALUE('{\"k\":\"b\"}', '$.' || CASE WHEN flag THEN 'x' ELSE 'k' END) = TRIM(s)"));
    Random random = new Random(Long.getLong("filters.seed", 1));
    IntStream.range(0, Integer.getInteger("filters.count", 20))
        .forEach(i -> conditions.add(randomCondition(random, i % 3)));

    // As columns, the conditions are not pushed down.
    List<Row> verdicts =
        LocalFlink.rows(
            batch,
            conditions.stream()
                .map(condition -> "(" + condition + ") IS TRUE")
                .collect(Collectors.joining(", ", "SELECT id, ", " FROM t")));
    List<List<String>> pruned =
        each(
            batch,
            conditions.stream().map(condition -> "SELECT id FROM t WHERE " + condition).toList());

    assertThat(verdicts).hasSize(2 * STEPS);
    for (int i = 0; i < conditions.size(); i++) {
      int column = i + 1;
      assertThat(pruned.get(i))
          .as(conditions.get(i))
          .containsExactlyInAnyOrderElementsOf(
              verdicts.stream()
                  .filter(row -> row.<Boolean>getFieldAs(column))
                  .map(row -> String.valueOf(row.getField(0)))
                  .toList());
    }
  }

  @Test
  void thePlannerHandsOverWhatCanPrune() {
    batch.getConfig().setLocalTimeZone(ZoneId.of("Europe/Paris"));
    String noon = " TIMESTAMP '2026-01-10 12:00:00'";
    for (String condition :
        List.of(
            "p = 1",
            "o BETWEEN 5 AND 9",
            "ts >=" + noon,
            "ts < TO_TIMESTAMP_LTZ(1000, 3)",
            "ts > '2026-01-10 12:00:00'",
            "wall <" + noon,
            "ltz =" + noon,
            "t.r.q.z = 'é'",
            "s LIKE 'b%'",
            "s IN ('a', 'bb')",
            "d > 1",
            "big < 2.0",
            "f > 1.5",
            "NOT flag",
            "tm < TIME '10:00:00'",
            "dt IS NULL")) {
      assertThat(scanOf(batch, "SELECT id FROM t WHERE " + condition))
          .as(condition)
          .containsPattern("filter=\\[[^]]");
    }
    for (String condition :
        List.of(
            "s > 'é'",
            "CAST(big AS INT) = 1",
            "id + 1 = 2",
            "ts > TIMESTAMP '2026-10-25 02:30:00'",
            "p = 1 OR id = big")) {
      assertThat(scanOf(batch, "SELECT id FROM t WHERE " + condition))
          .as(condition)
          .contains("filter=[]");
    }

    String underWatermark = "SELECT id FROM w WHERE ts >=" + noon;
    assertThat(scanOf(batch, underWatermark)).containsPattern("filter=\\[>=");
    TableEnvironment streaming = LocalFlink.tables(LocalFlink.streaming());
    run(
        streaming,
        table("t", STORED + METADATA, "'stream'='t'"),
        table("w", STORED + METADATA + ", WATERMARK FOR wall AS wall", "'stream'='t'"));
    assertThat(scanOf(streaming, "SELECT id FROM t WHERE ts >=" + noon))
        .containsPattern("filter=\\[>=");
    // The rows that the filter rejects still move the watermark.
    assertThat(scanOf(streaming, "SELECT id FROM w WHERE big > 5"))
        .contains("watermark=[", "filter=[]");
  }

  @Test
  void projectionsLimitsAndRowCountsReachTheScan() {
    fill();
    assertThat(scanOf(batch, "SELECT t.r.q.y, o FROM t"))
        .contains("project=[r_q_y], metadata=[offset]");
    assertThat(scanOf(batch, "SELECT id FROM t LIMIT 3")).contains("limit=[3]");
    assertThat(batch.explainSql("SELECT id FROM t", ExplainDetail.ESTIMATED_COST))
        .contains("rowcount = 16.0");

    // Scans with one filter are merged, with overlapping projections.
    assertThat(
            each(
                batch,
                "SELECT ROW(t.r.q.y, t.r.a) FROM t WHERE o = 1",
                "SELECT t.r.q FROM t WHERE o = 1",
                "SELECT COUNT(*) FROM (SELECT t.r.a FROM t LIMIT 3)"))
        .containsExactly(
            List.of("(2, 2)", "(NULL, NULL)"), List.of("(b, 2)", "null"), List.of("3"));
  }
}
