package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class CatalogTest extends LakeTest {

  private TableEnvironment session() {
    return LocalFlink.lake(LocalFlink.batch(), lake.folder);
  }

  @Test
  void aDefinitionSurvivesInTheWarehouseAndCanBeRunAgain() {
    run(
        session(),
        "CREATE DATABASE shop COMMENT 'the shop' WITH ('owner'='ann')",
        """
        CREATE TABLE shop.orders (
          doubled AS id * 2 COMMENT 'twice',
          id BIGINT NOT NULL COMMENT 'it''s the id',
          pos BIGINT METADATA FROM 'offset' VIRTUAL,
          `the name` VARCHAR(10),
          lines ARRAY<ROW<sku STRING NOT NULL, n INT> NOT NULL>,
          `timestamp` TIMESTAMP_LTZ(3) METADATA,
          WATERMARK FOR `timestamp` AS `timestamp` - INTERVAL '5' SECOND
        ) COMMENT 'all orders' WITH ('partitions'='2', 'scan.parallelism'='3', 'sink.flush-interval'='1 s')
        """);

    TableEnvironment tables = session();
    String shown = rows(tables, "SHOW CREATE TABLE shop.orders").get(0).getFieldAs(0);
    assertThat(shown)
        .containsSubsequence(
            "`doubled` AS `id` * 2 COMMENT 'twice'",
            "`id` BIGINT NOT NULL COMMENT 'it''s the id'",
            "`pos` BIGINT METADATA FROM 'offset' VIRTUAL",
            "`the name` VARCHAR(2147483647)",
            "`lines` ARRAY<ROW<`sku` VARCHAR(2147483647) NOT NULL, `n` INT> NOT NULL>",
            "WITH LOCAL TIME ZONE METADATA,",
            "WATERMARK FOR `timestamp` AS `timestamp` - INTERVAL '5' SECOND",
            "COMMENT 'all orders'",
            "'partitions' = '2'",
            "'scan.parallelism' = '3'",
            "'sink.flush-interval' = '1 s'")
        .doesNotContain("warehouse", lake.folder.toString());
    run(tables, "DROP TABLE shop.orders", shown, "CREATE TABLE IF NOT EXISTS shop.orders (x INT)");
    assertThat(rows(tables, "SHOW CREATE TABLE shop.orders")).containsExactly(Row.of(shown));
    assertThat(rows(tables, "DESCRIBE shop.orders"))
        .map(row -> row.getField(0))
        .containsExactly("doubled", "id", "pos", "the name", "lines", "timestamp");
    assertThat(lake.catalog.loadNamespaceProperties("shop"))
        .isEqualTo(Map.of("comment", "the shop", "owner", "ann"));

    run(tables, "ALTER TABLE shop.orders SET ('partitions'='5')");
    assertThat(rows(tables, "SHOW CREATE TABLE shop.orders"))
        .containsExactly(Row.of(shown.replace("'partitions' = '2'", "'partitions' = '5'")));

    assertThat(lines(tables, "SHOW DATABASES")).containsExactly("+I[default]", "+I[shop]");
    assertThat(lines(tables, "SHOW TABLES IN shop")).containsExactly("+I[orders]");
    assertThat(failureOf(() -> run(tables, "DROP DATABASE shop"))).contains("not empty");
    run(
        tables,
        "DROP DATABASE shop CASCADE",
        "DROP DATABASE IF EXISTS shop",
        "DROP TABLE IF EXISTS nope");
    assertThat(lake.catalog.listNamespaces()).containsExactly("default");
  }

  @Test
  void createTableAsCopiesFromATemporaryTableOfAnotherConnector() {
    TableEnvironment tables = session();
    run(
        tables,
        """
        CREATE TEMPORARY TABLE `not a stream name!` (id INT) WITH (
          'connector'='datagen', 'number-of-rows'='100',
          'fields.id.kind'='sequence', 'fields.id.start'='1', 'fields.id.end'='100')
        """,
        "CREATE TABLE copied WITH ('partitions'='3') AS SELECT id, 'x' AS tag FROM `not a stream name!`");
    assertThat(lines(tables, "SELECT COUNT(*), SUM(id), MAX(tag) FROM copied"))
        .containsExactly("+I[100, 5050, x]");
  }

  @Test
  void refusesWhatAStreamCannotBeAndSaysWhatToDo() {
    lake.create("t", "id INT", Map.of());
    TableEnvironment tables = session();
    String[][] refusals = {
      {"CREATE TABLE t (id INT)", "already exists"},
      {"CREATE TABLE nope.u (id INT)", "Database nope does not exist"},
      {"CREATE TABLE `a b` (id INT)", "Cannot use the stream name 'a b'"},
      {"CREATE TABLE u (id INT) WITH ('sink.transactional-id-prefix'='p')", "is not needed"},
      {"CREATE TABLE u (id INT) WITH ('partitons'='2')", "Unknown option 'partitons'"},
      {"CREATE TABLE u (id INT) WITH ('partitions'='0')", "from 1 to"},
      {"CREATE TABLE u (id INT) WITH ('scan.startup.mode'='soon')", "scan.startup.mode"},
      {
        "CREATE TABLE u (id INT) WITH ('scan.startup.mode'='group-offsets')",
        "needs option 'cursor'"
      },
      {"CREATE TABLE u (id INT) WITH ('scan.startup.timestamp-millis'='1')", "has no effect alone"},
      {"CREATE TABLE u (id INT) WITH ('connector'='datagen')", "CREATE TEMPORARY TABLE"},
      {"CREATE TABLE u (id INT) WITH ('warehouse'='elsewhere')", "CREATE TEMPORARY TABLE"},
      {"CREATE TABLE u (id INT PRIMARY KEY NOT ENFORCED)", "cannot have a PRIMARY KEY"},
      {"CREATE TABLE u (id INT) PARTITIONED BY (id)", "cannot be PARTITIONED BY"},
      {"CREATE TABLE u (id INT) DISTRIBUTED INTO 2 BUCKETS", "cannot be DISTRIBUTED"},
      {"CREATE TABLE u (r ROW<m MULTISET<INT>>)", "column 'r.m' of type MULTISET<INT>"},
      {"CREATE TABLE u (v VARIANT)", "column 'v' of type VARIANT"},
      {"CREATE TABLE u (ts TIMESTAMP(9))", "use TIMESTAMP(6)"},
      {"CREATE TABLE u (id INT, epoch INT METADATA)", "no metadata 'epoch'"},
      {"CREATE VIEW u AS SELECT 1", "CREATE TEMPORARY VIEW"},
      {"CREATE FUNCTION f AS 'a.B'", "CREATE TEMPORARY FUNCTION"},
      {"ALTER TABLE t ADD x INT", "can only SET"},
      {"ALTER TABLE t RENAME TO u", "Cannot rename"},
      {"ALTER TABLE t SET ('cursor'='c')", "OPTIONS"},
      {"ALTER TABLE t SET ('format'='avro')", "'format'"},
      {"SELECT * FROM `no such!`", "Object 'no such!' not found"},
      {"SELECT * FROM t /*+ OPTIONS('partitions'='9') */", "belongs to stream default.t"},
      {"SELECT * FROM t /*+ OPTIONS('scan.mode'='x') */", "Unsupported options"},
      {"CREATE CATALOG c WITH ('type'='lakestream')", "'warehouse' is missing"},
      {"CREATE CATALOG c WITH ('type'='lakestream', 'warehose'='x')", "Unknown option 'warehose'"},
      {
        "CREATE CATALOG c WITH ('type'='lakestream', 'default-database'='nope', 'warehouse'='"
            + lake.folder
            + "')",
        "has no database nope"
      },
    };
    for (String[] refusal : refusals) {
      assertThat(failureOf(() -> run(tables, refusal[0]))).as(refusal[0]).contains(refusal[1]);
    }
    assertThat(lines(tables, "SHOW TABLES")).containsExactly("+I[t]");
  }
}
