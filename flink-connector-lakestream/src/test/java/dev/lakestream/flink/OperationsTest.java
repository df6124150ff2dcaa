package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Cursor;
import dev.lakestream.flink.internal.table.FlinkTypes;
import dev.lakestream.internal.operate.Procedure;
import dev.lakestream.internal.operate.Procedures;
import dev.lakestream.internal.operate.SystemTable;
import dev.lakestream.internal.operate.SystemTables;
import dev.lakestream.internal.schema.Column;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** System tables and procedures in Flink SQL. */
@Timeout(180)
class OperationsTest extends LakeTest {
  private TableEnvironment tables;

  @BeforeEach
  void fill() {
    lake.catalog.createNamespace("shop", Map.of());
    lake.create("shop.orders", "id INT", Map.of("partitions", "2"));
    lake.writeIds("shop.orders", 0, 4, 2);
    lake.compact("shop.orders");
    lake.writeIds("shop.orders", 4, 6, 2);
    try (Cursor cursor = lake.log("shop.orders", 0).openCursor("audit")) {
      cursor.acknowledge(0);
    }
    tables = LocalFlink.lake(LocalFlink.batch(), lake.folder);
  }

  @Test
  void theManualsExamplesRun() throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("project.root"), "docs/operations.md"));
    assertThat(
            Pattern.compile("(?m)^((?:SELECT|CALL) .*);$")
                .matcher(page)
                .results()
                .map(statement -> String.join(" ", lines(tables, statement.group(1)))))
        .containsExactly(
            "+I[2, 2]",
            "+I[audit, 2]",
            "+I[parquet, 2]",
            "",
            "+I[compaction, null]",
            "+I[0, null, 0] +I[1, null, 0]",
            "+I[0, 0, 1]",
            "+I[0, 0, 3, audit, billing] +I[1, 0, 3, billing]",
            "+I[0, 1] +I[1, 0]",
            "",
            "+I[iceberg, shop.orders, 1] +I[iceberg, shop.orders_dlt, 1]",
            "+I[0, 0, 0]");
  }

  @Test
  void aSystemTableEndsInStreamingModeAndIsReadWhenTheJobRuns() throws Exception {
    TableEnvironment streaming = LocalFlink.lake(LocalFlink.streaming(), lake.folder);
    run(
        streaming,
        "CREATE TABLE seen (partition_id INT, end_offset BIGINT, newest TIMESTAMP_LTZ(3))");
    var plan =
        streaming.compilePlanSql(
            "INSERT INTO seen SELECT partition_id, end_offset, max_record_time FROM shop.`orders$objects` WHERE start_offset > 2");
    lake.writeIds("shop.orders", 7, 8, 2);

    plan.execute().await();
    assertThat(lines(tables, "SELECT * FROM seen"))
        .containsExactly("+I[1, 4, 1970-01-01T00:00:07Z]");
  }

  @Test
  void aTimeIsInTheSessionsZoneHoweverItIsPassed() {
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
    for (String arguments :
        List.of(
            "'shop.orders', 'c', NULL, '1970-01-01 09:00:02'",
            "'shop.orders', 'c', NULL, '1970-01-01T01:00:02+01:00', NULL, 0",
            "to_time => '1970-01-01 00:00:01.5Z', cursor_name => 'c', stream_name => 'shop.orders'",
            "to_offset => 1, partition_id => 0, cursor_name => 'c', stream_name => 'shop.orders'",
            "stream_name => 'shop.orders', cursor_name => 'c', to_time => CAST(TIMESTAMP '1970-01-01 09:00:02' AS STRING)")) {
      Row first = LocalFlink.rows(tables, "CALL sys.reset_cursor(" + arguments + ")").get(0);
      assertThat(first.getField(2)).as(arguments).isEqualTo(1L);
    }
  }

  @Test
  void everyTableAndProcedureIsAsTheCoreDescribesItAndNeedsNoBackticks() throws Exception {
    for (SystemTable table : SystemTables.ALL) {
      String query =
          "SELECT %s FROM shop.`orders$%s`".formatted(names(table.columns()), table.name());
      assertThat(tables.sqlQuery(query).getResolvedSchema().getColumnDataTypes())
          .isEqualTo(table.columns().stream().map(FlinkTypes::toDataType).toList());
    }
    for (Procedure procedure : Procedures.ALL) {
      Class<?> type =
          tables
              .getCatalog("lake")
              .orElseThrow()
              .getProcedure(new ObjectPath("sys", procedure.name()))
              .getClass();
      ProcedureHint hint =
          Arrays.stream(type.getMethods())
              .filter(method -> method.getName().equals("call"))
              .findAny()
              .orElseThrow()
              .getAnnotation(ProcedureHint.class);
      assertThat(List.of(hint.arguments()))
          .map(a -> a.name() + " " + a.type().value() + (a.isOptional() ? "" : " NOT NULL"))
          .isEqualTo(
              procedure.parameters().stream()
                  .map(p -> p.toString().replace("TIMESTAMP_LTZ(3)", "STRING"))
                  .toList());
      assertThat(hint.output().value()).isEqualTo("ROW<" + Column.toSql(procedure.columns()) + ">");
      for (List<Column> columns : List.of(procedure.parameters(), procedure.columns())) {
        run(
            tables,
            "CREATE TEMPORARY TABLE bare (" + Column.toSql(columns) + ")",
            "DROP TEMPORARY TABLE bare");
      }
    }
    assertThat(lines(tables, "SHOW PROCEDURES IN lake.sys"))
        .containsExactlyInAnyOrderElementsOf(
            Procedures.ALL.stream().map(procedure -> "+I[" + procedure.name() + "]").toList());
    assertThat(lines(tables, "SHOW PROCEDURES")).isEmpty();
    assertThat(lines(tables, "SHOW TABLES IN shop")).containsExactly("+I[orders]");
    assertThat(lines(tables, "DESCRIBE shop.`orders$cursors`").get(0))
        .contains("The cursor's name.");
  }

  @Test
  void verifyNamesARepairThatRuns() throws IOException {
    assertThat(lines(tables, "CALL sys.verify()")).isEmpty();
    Row section =
        LocalFlink.rows(tables, "SELECT location FROM shop.`orders$objects` WHERE kind = 'wal'")
            .get(0);
    Files.delete(Path.of(URI.create(section.getFieldAs(0))));

    List<Row> findings =
        LocalFlink.rows(tables, "CALL sys.verify(stream_name => 'shop.orders', quick => TRUE)");
    assertThat(findings).isNotEmpty().allMatch(row -> "missing-object".equals(row.getField(1)));
    for (Row finding : findings) {
      assertThat(lines(tables, finding.getFieldAs(9)).toString()).contains("Discarded");
    }
    assertThat(lines(tables, "CALL sys.repair_metadata('shop.orders')")).isEmpty();
    assertThat(lines(tables, "CALL sys.verify('shop.orders')")).isEmpty();
  }

  @Test
  void misuseIsRefused() {
    String[][] refusals = {
      {
        "INSERT INTO shop.`orders$cursors` SELECT * FROM shop.`orders$cursors`", "is a system table"
      },
      {"DROP TABLE shop.`orders$cursors`", "is a system table"},
      {"ALTER TABLE shop.`orders$cursors` SET ('partitions'='9')", "is a system table"},
      {"CREATE TABLE shop.`orders$mine` (id INT)", "Cannot use the stream name"},
      {"SELECT * FROM shop.`orders$cursors` /*+ OPTIONS('cursor'='c') */", "Unsupported options"},
      {"SELECT * FROM shop.`orders$nope`", "not found"},
      {"SELECT * FROM shop.`nope$cursors`", "not found"},
      {"CALL sys.trim_stream('shop.orders')", "Give exactly one"},
      {"CALL sys.trim_stream('orders', 'latest')", "Stream default.orders does not exist"},
      {
        "CALL sys.abort_staging(stream_name => 'shop.orders', transaction_id => 'x', force => TRUE)",
        "no transaction 'x'"
      },
      {"CALL sys.trim_stream('shop.orders', NULL, 'noon')", "Cannot read the time 'noon'"},
      {
        "CALL sys.trim_stream('shop.orders', NULL, TIMESTAMP '2026-01-01 00:00:00')",
        "to_time => STRING"
      },
      {"CALL shop.trim_stream('shop.orders', 'latest')", "No match found"},
    };
    for (String[] refusal : refusals) {
      assertThat(failureOf(() -> run(tables, refusal[0]))).as(refusal[0]).contains(refusal[1]);
    }
    assertThat(lake.log("shop.orders", 0).firstOffset()).isZero();
  }

  private static String names(List<Column> columns) {
    return columns.stream().map(Column::name).collect(Collectors.joining(", "));
  }
}
