package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static dev.lakestream.spark.Lake.assertRefused;
import static dev.lakestream.spark.Lake.sql;
import static dev.lakestream.spark.Writes.assertRefusedEarly;
import static dev.lakestream.spark.Writes.records;
import static dev.lakestream.spark.Writes.text;
import static dev.lakestream.spark.Writes.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class TypedWriteTest {
  @Test
  void aTableCreatedFromAQueryHoldsEveryTypeAsItWas() {
    String query =
        """
        SELECT true AS a, -128Y AS b, 32767S AS c, -2147483648 AS d, 9223372036854775807 AS e,
          float(0.1) AS f, double('NaN') AS g, -99999999999999.9999 AS h,
          -9999999999999999999999999999999999.9999 AS i, DATE '0001-01-01' AS j,
          TIMESTAMP '1969-12-31 23:59:59.999999' AS k, TIMESTAMP_NTZ '9999-12-31 01:02:03.000004' AS l,
          'é"\\n😀' AS m, X'00FF' AS n, map('k', array(named_struct('x', 1, 'y', 'z'), NULL)) AS o,
          map(7, CAST(NULL AS DECIMAL(3,1))) AS p
        UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
          NULL, NULL, NULL, NULL
        """;

    sql("CREATE TABLE lake.default.w_types TBLPROPERTIES ('partitions' = '1') AS " + query);

    assertThat(SPARK.table("lake.default.w_types").toJSON().collectAsList())
        .containsExactlyInAnyOrderElementsOf(SPARK.sql(query).toJSON().collectAsList());
  }

  @Test
  void aFailedCreateFromAQueryLeavesNoStream() {
    assertRefused(
        "CREATE TABLE lake.default.w_never AS SELECT if(id < 9, id, raise_error('boom')) AS id FROM range(0, 10, 1, 2)",
        "boom");

    assertThat(Lake.STREAMS.streamExists(StreamId.parse("w_never"))).isFalse();
  }

  @Test
  void rowsKeepTheirOrderAcrossTasksAndStatementsAndAreCounted() throws Exception {
    Lake.create("w_order", "id BIGINT, s ROW<x INT>", 1);

    Dataset<Row> insert =
        SPARK.sql("INSERT INTO lake.default.w_order SELECT id, struct(7) FROM range(0, 6, 1, 3)");
    SPARK.sql("SELECT 6 AS ID").writeTo("lake.default.w_order").append();
    sql("INSERT INTO lake.default.w_order (id) SELECT id FROM range(0)");

    List<String> values = values("w_order");
    assertThat(values)
        .extracting(v -> v.charAt(6))
        .containsExactly('0', '1', '2', '3', '4', '5', '6');
    assertThat(values).contains("{\"id\":0,\"s\":{\"x\":7}}", "{\"id\":6,\"s\":null}");
    SparkPlan plan =
        ((CommandResultExec) insert.queryExecution().executedPlan()).commandPhysicalPlan();
    assertThat(plan.metrics().apply("recordsWritten").value()).isEqualTo(6);
    assertThat(plan.metrics().apply("bytesWritten").value()).isEqualTo(6L * values.get(0).length());
    assertThat(plan.toString()).doesNotContain(Lake.SECRET);
    Writes.assertNothingStaged("w_order");
  }

  @Test
  void keysLandWhereKafkaPutsThemWhetherRowsOrBytesAreWritten() {
    sql(
        "CREATE TABLE lake.default.w_keys (v STRING, id BIGINT) TBLPROPERTIES ('partitions' = '5', 'key.fields' = 'id')");

    sql("INSERT INTO lake.default.w_keys SELECT 'row', id FROM range(50)");
    Writes.raw("SELECT concat('{ \"id\": ', id, ' }') AS value FROM range(50)")
        .option("topic", "w_keys")
        .save();

    assertThat(records("w_keys"))
        .hasSize(100)
        .allSatisfy(
            record -> {
              assertThat(text(record.key())).matches("\\{\"id\":\\d+}");
              assertThat(record.partition())
                  .isEqualTo(Utils.toPositive(Utils.murmur2(record.key())) % 5);
            });
  }

  @Test
  void timesAreRoundedDownAndOtherMisfitsFailTheWholeWrite() {
    Lake.create("w_fit", "s STRING NOT NULL, ts TIMESTAMP(3), t TIME(3)", 1);
    String insert =
        "INSERT INTO lake.default.w_fit VALUES ('a', TIMESTAMP_NTZ '1969-12-31 23:59:59.999999', 1999)";

    assertRefused(insert + ", (NULL, NULL, NULL)", "default.w_fit", "s", "null");
    assertRefused(insert + ", (CAST(X'FF' AS STRING), NULL, NULL)", "default.w_fit", "UTF-8");
    assertRefused(insert + ", ('b', NULL, 86400000000)", "default.w_fit", "86400000000");
    sql(insert);

    assertThat(sql("SELECT s, string(ts), t FROM lake.default.w_fit"))
        .containsExactly("a,1969-12-31 23:59:59.999,1000");
  }

  @Test
  void aPrimaryKeyTakesUpdatesAndDeletes(@TempDir Path folder) throws Exception {
    sql(
        "CREATE TABLE lake.default.w_counts (word STRING PRIMARY KEY, n BIGINT NOT NULL) TBLPROPERTIES ('partitions' = '1')");
    Writes.Query query = new Writes.Query(folder);
    Dataset<Row> counts =
        query
            .lines()
            .groupBy("value")
            .count()
            .selectExpr("int(count) AS n", "value AS WORD", "count > 2 AS _stream_tombstone");

    query.add("a", "a");
    query.runToTable(counts.writeStream().outputMode("update"), "w_counts");
    query.add("a");
    query.runToTable(counts.writeStream().outputMode("update"), "w_counts");
    sql("INSERT INTO lake.default.w_counts VALUES ('b', 1)");
    sql("INSERT INTO lake.default.w_counts WITH ('operation' = 'delete') (word) VALUES ('b')");

    assertThat(records("w_counts"))
        .extracting(record -> text(record.key()) + text(record.value()))
        .containsExactly(
            "{\"word\":\"a\"}{\"word\":\"a\",\"n\":2}",
            "{\"word\":\"a\"}null",
            "{\"word\":\"b\"}{\"word\":\"b\",\"n\":1}",
            "{\"word\":\"b\"}null");
    sql("INSERT INTO lake.default.w_counts VALUES ('c', 1), ('c', 2)");
    assertThat(sql("SELECT * FROM lake.default.w_counts")).containsExactly("c,2");
    Writes.Query complete = new Writes.Query(folder.resolve("complete"));
    assertThatThrownBy(
            () -> complete.runToTable(counts.writeStream().outputMode("complete"), "w_counts"))
        .hasMessageContainingAll("Cannot overwrite stream default.w_counts", "append or update");
  }

  @Test
  void aStreamingQueryWhoseColumnsDoNotFitFailsBeforeAnyTask(@TempDir Path folder)
      throws Exception {
    Lake.create("w_strict", "id INT NOT NULL, r ROW<d DECIMAL(4,1)>", 1);
    Writes.Query query = new Writes.Query(folder);
    query.add("1");
    String[][] cases = {
      {"named_struct('id', 1L)", "'id' of type BIGINT", "Cast it to INT"},
      {"named_struct('id', 1, 'extra', 1)", "'extra'", "no such column"},
      {"named_struct('r', NULL)", "'id'", "NOT NULL"},
      {"named_struct('id', 1, 'r', named_struct('d', 1.25))", "'r.d'", "DECIMAL(4,1)"},
      {"named_struct('id', 1, '_stream_tombstone', true)", "no primary key", "_stream_tombstone"}
    };

    for (String[] misfit : cases) {
      Dataset<Row> rows = query.lines().selectExpr(misfit[0] + " AS row").select("row.*");
      assertRefusedEarly(
          () -> query.runToTable(rows.writeStream(), "w_strict"), misfit[1], misfit[2]);
    }
    query.runToTable(
        query
            .lines()
            .selectExpr("named_struct('D', 12BD) AS r", "tinyint(value) AS id")
            .writeStream(),
        "w_strict");

    assertThat(values("w_strict")).containsExactly("{\"id\":1,\"r\":{\"d\":12.0}}");
  }

  @Test
  void refusesWithTheReasonWhatALogCannotDoOrAWriteWouldNotApply() {
    Lake.create("w_log", "id BIGINT", 1);
    String log = "only takes appends";
    String[][] cases = {
      {"INSERT OVERWRITE %s VALUES (1)", log},
      {"INSERT INTO %s REPLACE WHERE id = 1 VALUES (1)", log},
      {"TRUNCATE TABLE %s", log},
      {"DELETE FROM %s", log},
      {"DELETE FROM %s WHERE id = 1", "Cannot run DELETE"},
      {"UPDATE %s SET id = 2", "Cannot run UPDATE"},
      {"MERGE INTO %s t USING (SELECT 1 AS i) ON id = i WHEN MATCHED THEN DELETE", "run MERGE"},
      {"INSERT INTO %s VALUES (1, 2)", "TOO_MANY_DATA_COLUMNS"},
      {"INSERT INTO %s VALUES ('a')", "`id`"},
      {"INSERT INTO %s WITH ('topic' = 'x') VALUES (1)", "Unknown option 'topic'"},
      {"INSERT INTO %s WITH ('operation' = 'delete') VALUES (1)", "no primary key"},
      {"INSERT INTO %s WITH ('txnAppId' = 'a') VALUES (1)", "go together"},
      {"INSERT INTO %s WITH ('txnAppId' = 'a', 'txnVersion' = '-1') VALUES (1)", "'txnVersion'"},
      {"INSERT INTO %s WITH ('checkpointLocation' = 'a') VALUES (1)", "no effect"}
    };

    for (String[] refused : cases) {
      assertRefusedEarly(() -> sql(refused[0].replace("%s", "lake.default.w_log")), refused[1]);
    }
    assertRefusedEarly(
        () -> SPARK.range(1).writeTo("lake.default.w_log").overwritePartitions(), log);

    assertThat(values("w_log")).isEmpty();
  }
}
