package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static dev.lakestream.flink.TestLake.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SqlFormatsTest extends SqlTest {
  private final TableEnvironment batch = LocalFlink.tables(LocalFlink.batch());

  @Test
  void keysAndValuesHaveFormatsOfTheirOwn() {
    createRaw("c");
    lake.write(
        "c", List.of(keyed("{\"id\":1}", "10|a"), keyed(null, "20|b"), keyed("{\"id\":3}", null)));
    createRaw("j");
    lake.write(
        "j",
        List.of(keyed("1", "{\"id\":5,\"r\":{\"a\":6,\"b\":7}}"), keyed("2", "[{},{\"id\":8}]")));
    // Avro for the nullable int 21 and the nullable string "z".
    createRaw("a");
    lake.write("a", List.of(Message.of(new byte[] {'k'}, new byte[] {2, 42, 2, 2, 'z'})));
    run(
        batch,
        table(
            "prefixed",
            "id INT, k_id INT, name STRING",
            "'stream'='c', 'key.format'='json', 'key.fields'='k_id', 'key.fields-prefix'='k_', 'value.format'='csv', 'value.csv.field-delimiter'='|', 'value.fields-include'='EXCEPT_KEY'"),
        table(
            "keyless",
            "id INT, name STRING, pos BIGINT METADATA FROM 'offset'",
            "'stream'='c', 'format'='csv', 'csv.field-delimiter'='|'"),
        table(
            "overlapping",
            "id INT, r ROW<a INT, b INT>, pos BIGINT METADATA FROM 'offset'",
            "'stream'='j', 'key.format'='csv', 'key.fields'='id', 'format'='json'"),
        table(
            "avro",
            "n INT, s STRING, k STRING",
            "'stream'='a', 'key.format'='raw', 'key.fields'='k', 'value.format'='avro', 'value.fields-include'='EXCEPT_KEY'"));
    // Each scan keeps its own projection.
    batch.getConfig().set("table.optimizer.reuse-source-enabled", "false");

    assertThat(
            each(
                batch,
                "SELECT ROW(k_id, id, name) FROM prefixed",
                "SELECT name FROM keyless",
                "SELECT pos FROM keyless",
                "SELECT ROW(id, o.r.b) FROM overlapping o",
                "SELECT pos FROM overlapping",
                "SELECT ROW(k, s) FROM avro"))
        .containsExactly(
            // As on Kafka, the json format makes no row of a missing key, nor csv of a tombstone.
            List.of("(1, 10, a)"),
            List.of("a", "b"),
            List.of("0", "1"),
            // The value wins over the key, and a JSON array is several rows.
            List.of("(5, 7)", "(8, NULL)", "(NULL, NULL)"),
            List.of("0", "1", "1"),
            List.of("(k, z)"));
  }

  @Test
  void aChangelogFormatGivesItsChangesAndItsMetadata() {
    createRaw("t");
    String change = "{\"before\":%s,\"after\":%s,\"op\":\"%s\",\"source\":{\"table\":\"people\"}}";
    String ann = "{\"id\":1,\"name\":\"Ann\"}";
    String bea = "{\"id\":1,\"name\":\"Bea\"}";
    lake.write(
        "t",
        List.of(
            text(change.formatted(null, ann, "c")),
            text(change.formatted(ann, bea, "u")),
            text(change.formatted(bea, null, "d")),
            keyed("1", null)));
    TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());
    run(
        tables,
        table(
            "t",
            "id INT PRIMARY KEY NOT ENFORCED, name STRING, pos BIGINT METADATA FROM 'offset', origin STRING METADATA FROM 'value.source.table'",
            "'stream'='t', 'format'='debezium-json', 'scan.bounded.mode'='latest-offset', 'scan.startup.mode'='timestamp', 'scan.startup.timestamp-millis'='0'"));
    tables.getConfig().set("parallelism.default", "1");

    assertThat(lines(tables, "SELECT pos, origin, name, id FROM t"))
        .containsExactly(
            "+I[0, people, Ann, 1]",
            "-U[1, people, Ann, 1]",
            "+U[1, people, Bea, 1]",
            "-D[2, people, Bea, 1]");
    assertThat(scanOf(tables, "SELECT * FROM t WHERE pos > 1")).contains("filter=[]");
  }

  @Test
  void jsonIsDecodedByTheStreamOnlyWhereFlinksFormatWouldAgree() {
    lake.create("t", "id INT, `at` TIME(3), price DECIMAL(5,2)", Map.of("partitions", "1"));
    lake.write(
        "t",
        List.of(
            text("{\"id\":1,\"at\":\"10:00:00.5\",\"price\":1.5,\"more\":\"m\"}"),
            keyed("k", null)));
    lake.compact("t");
    String json = "'stream'='t', 'format'='json'";
    run(
        batch,
        table("fitting", "price DECIMAL(5,2), id INT", json),
        table("wider", "id BIGINT, more STRING", json),
        table("timed", "id INT, `at` TIME", json),
        table("own", "id INT", "'stream'='t'"));

    // Only the stream's own reader can prune by a column.
    assertThat(scanOf(batch, "SELECT * FROM fitting WHERE id > 0")).contains("filter=[>(id, 0)]");
    assertThat(scanOf(batch, "SELECT * FROM wider WHERE id > 0")).contains("filter=[]");
    assertThat(
            each(
                batch,
                "SELECT ROW(id, price) FROM fitting",
                "SELECT ROW(id, more) FROM wider",
                "SELECT EXTRACT(MILLISECOND FROM `at`) FROM timed"))
        .containsExactly(List.of("(1, 1.50)"), List.of("(1, m)"), List.of("0"));

    // The stream takes the first for a dead letter, but Flink's format rounds it.
    lake.write("t", List.of(text("{\"id\":2,\"price\":9.234}"), text("{\"id\":3,\"price\":3}")));
    lake.compact("t");
    lake.write(
        "t", List.of(text("{\"id\":4,\"price\":4}"), text("[{\"id\":5,\"price\":5},{\"id\":6}]")));
    assertThat(
            each(
                batch,
                "SELECT ROW(id, price) FROM fitting",
                "SELECT id FROM fitting WHERE price > 4",
                "SELECT id FROM own"))
        .containsExactly(
            List.of("(1, 1.50)", "(2, 9.23)", "(3, 3.00)", "(4, 4.00)", "(5, 5.00)", "(6, NULL)"),
            List.of("2", "5"),
            List.of("1", "3", "4"));

    lake.write("t", List.of(text("oops")));
    assertThat(failureOf(() -> rows(batch, "SELECT * FROM fitting")))
        .contains("Cannot deserialize the record at offset 6 of partition 0 of stream default.t");
  }

  @Test
  void formatsThatDoNotFitTogetherAreRefused() {
    createRaw("t");
    String keyed = "'format'='csv', 'key.format'='csv', ";
    String[][] refusals = {
      {"'format'='csv', 'value.format'='csv'", "mean the same"},
      {"'key.format'='csv', 'key.fields'='id'", "Set 'value.format'"},
      {"'format'='csv', 'key.format'='csv'", "Set 'key.fields'"},
      {"'format'='csv', 'key.fields'='id'", "setting 'key.format'"},
      {"'format'='csv', 'key.fields-prefix'='k_'", "no effect without a key format"},
      {keyed + "'key.fields'='nope'", "the physical columns are: id, name"},
      {keyed + "'key.fields'='id', 'key.fields-prefix'='i'", "'EXCEPT_KEY'"},
      {
        keyed + "'key.fields'='id', 'key.fields-prefix'='k_', 'value.fields-include'='EXCEPT_KEY'",
        "does not start with 'k_'"
      },
      {keyed + "'key.fields'='id', 'key.csv.nope'='1'", "key.csv.nope"},
      {"'format'='csv', 'key.format'='debezium-json', 'key.fields'='id'", "is a changelog format"},
    };
    for (String[] refusal : refusals) {
      run(
          batch,
          "DROP TEMPORARY TABLE IF EXISTS u",
          table("u", "id INT, name STRING", "'stream'='t', " + refusal[0]));
      assertThat(failureOf(() -> batch.sqlQuery("SELECT * FROM u")))
          .as(refusal[0])
          .contains(refusal[1]);
    }
  }
}
