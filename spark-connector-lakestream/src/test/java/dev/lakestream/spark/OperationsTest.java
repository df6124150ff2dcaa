package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static dev.lakestream.spark.Lake.STREAMS;
import static dev.lakestream.spark.Lake.assertRefused;
import static dev.lakestream.spark.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Cursor;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** System tables and procedures in Spark SQL. */
@Timeout(180)
class OperationsTest {
  private static final String STREAM = "ops.orders";

  @BeforeEach
  void fill() {
    sql("CREATE NAMESPACE lake.ops");
    Lake.create(STREAM, "id INT", 2);
    writeIds(0, 4);
    Lake.compact(STREAM);
    writeIds(4, 6);
    try (Cursor cursor = STREAMS.log(StreamId.parse(STREAM), 0).openCursor("audit")) {
      cursor.acknowledge(0);
    }
  }

  @AfterEach
  void drop() {
    sql("DROP NAMESPACE lake.ops CASCADE");
  }

  /** Each id goes to partition id % 2, at that many seconds. */
  private static void writeIds(int from, int until) {
    Lake.write(
        STREAM,
        IntStream.range(from, until)
            .mapToObj(
                id ->
                    Lake.message("{\"id\":" + id + "}")
                        .withPartition(id % 2)
                        .withTimestamp(id * 1000L))
            .toArray(Message[]::new));
  }

  @Test
  void theManualsExamplesRun() throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("project.root"), "docs/operations.md"));
    assertThat(
            Pattern.compile("(?m)^((?:SELECT|CALL) .*);$")
                .matcher(page.replace("shop.", "ops."))
                .results()
                .map(statement -> String.join(" ", sql(statement.group(1)))))
        .containsExactly(
            "2,2",
            "audit,2",
            "parquet,2",
            "",
            "compaction,null",
            "0,null,0 1,null,0",
            "0,0,1",
            "0,0,3,audit, billing 1,0,3,billing",
            "0,1 1,0",
            "",
            "iceberg,ops.orders,1 iceberg,ops.orders_dlt,1",
            "0,0,0");
  }

  @Test
  void aSystemTableIsReadWhenItsTaskRuns() {
    Dataset<Row> newest =
        SPARK.sql(
            "SELECT partition_id, kind, max_record_time, is_void FROM lake.ops.`orders$objects` WHERE start_offset > 2");
    assertThat(newest.queryExecution().executedPlan().toString())
        .contains("ops.orders$objects")
        .doesNotContain(Lake.SECRET);
    writeIds(7, 8);

    assertThat(Lake.text(newest)).containsExactly("1,wal,1970-01-01T00:00:07Z,false");
    assertThat(sql("DESCRIBE lake.ops.`orders$cursors`"))
        .startsWith("cursor_name,string,The cursor's name.");
    assertThat(sql("SHOW TABLES IN lake.ops")).containsExactly("ops,orders,false");
  }

  @Test
  void aTimeIsInTheSessionsZoneHoweverItIsPassed() {
    for (String arguments :
        List.of(
            "'ops.orders', 'c', NULL, TIMESTAMP '1970-01-01 05:30:02'",
            "'ops.orders', 'c', NULL, '1970-01-01T01:00:02+01:00', NULL, 0",
            "to_time => '1970-01-01 05:30:02', cursor_name => 'c', stream_name => 'ops.orders'")) {
      assertThat(sql("CALL lake.sys.reset_cursor(" + arguments + ")").get(0))
          .as(arguments)
          .matches("0,.*,1");
    }
    assertThat(
            sql(
                "CALL lake.sys.trim_stream('ops.orders', to_time => now() - INTERVAL 7 DAYS, partition_id => 1)"))
        .containsExactly("1,0,3,c");
  }

  @Test
  void verifyNamesARepairThatRuns() throws IOException {
    String section =
        sql("SELECT location FROM lake.ops.`orders$objects` WHERE kind = 'wal'").get(0);
    Files.delete(Path.of(URI.create(section)));

    List<Row> findings =
        SPARK.sql("CALL lake.sys.verify('ops.orders', quick => TRUE)").collectAsList();
    assertThat(findings).isNotEmpty().allMatch(row -> row.getString(1).equals("missing-object"));
    for (Row finding : findings) {
      assertThat(sql(finding.getString(9).replace("CALL sys.", "CALL lake.sys.")).toString())
          .contains("Discarded");
    }
    assertThat(sql("CALL lake.sys.repair_metadata('ops.orders')")).isEmpty();
    assertThat(sql("CALL lake.sys.verify('ops.orders')")).isEmpty();
  }

  @Test
  void proceduresAreListedAndMisuseIsRefused() {
    assertThat(sql("SHOW PROCEDURES IN lake.sys"))
        .hasSize(9)
        .anyMatch(row -> row.endsWith("trim_stream"));
    assertThat(sql("DESCRIBE PROCEDURE lake.sys.abort_staging").toString()).contains("Gives up");

    assertRefused(
        "INSERT INTO lake.ops.`orders$cursors` TABLE lake.ops.`orders$cursors`",
        "does not support append");
    assertRefused("DROP TABLE lake.ops.`orders$cursors`", "is a system table");
    assertRefused(
        "ALTER TABLE lake.ops.`orders$cursors` SET TBLPROPERTIES ('partitions'='9')",
        "is a system table");
    assertRefused("SELECT * FROM lake.ops.`orders$nope`", "TABLE_OR_VIEW_NOT_FOUND");
    assertRefused("CALL lake.sys.trim_stream('ops.orders')", "Give exactly one");
    assertRefused("CALL lake.sys.delete_cursor('ops.orders')", "cursor_name");
    assertRefused(
        "CALL lake.sys.abort_staging('ops.orders', transaction_id => 'x', force => TRUE)",
        "no transaction 'x'");
    assertThatThrownBy(() -> sql("CALL lake.sys.trim('ops.orders')"))
        .hasStackTraceContaining("sys are: trim_stream");
    assertThat(STREAMS.log(StreamId.parse(STREAM), 0).firstOffset()).isZero();
  }
}
