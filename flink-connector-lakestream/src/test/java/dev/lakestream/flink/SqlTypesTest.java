package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Every type, alone and nested, comes back from the WAL and from Parquet as Flink gave it. */
@Timeout(180)
class SqlTypesTest extends LakeTest {

  private static final List<List<String>> SCALARS =
      List.of(
          List.of("BOOLEAN", "TRUE"),
          List.of("TINYINT", "CAST(-128 AS TINYINT)"),
          List.of("SMALLINT", "CAST(32767 AS SMALLINT)"),
          List.of("INT", "-2147483647"),
          List.of("BIGINT", "9223372036854775807"),
          List.of("FLOAT", "CAST(0.1 AS FLOAT)"),
          List.of("DOUBLE", "1.7976931348623157E308"),
          List.of("DECIMAL(18,2)", "-9999999999999999.99"),
          List.of("DECIMAL(19,0)", "CAST('9999999999999999999' AS DECIMAL(19,0))"),
          List.of(
              "DECIMAL(38,10)",
              "CAST('-1234567890123456789012345678.0123456789' AS DECIMAL(38,10))"),
          List.of("DATE", "DATE '1969-12-31'"),
          List.of("TIME(3)", "TIME '23:59:59.999'"),
          List.of("TIMESTAMP(3)", "TIMESTAMP '1969-12-31 23:59:59.999'"),
          List.of("TIMESTAMP(6)", "TIMESTAMP '1969-12-31 23:59:59.999999'"),
          List.of(
              "TIMESTAMP_LTZ(6)",
              "CAST(TIMESTAMP '2026-01-02 03:04:05.678901' AS TIMESTAMP_LTZ(6))"),
          List.of("STRING", "CAST('naïve \"☃\"' AS STRING)"),
          List.of("BYTES", "CAST(x'00ff10' AS BYTES)"));

  @Test
  void everyTypeSurvivesTheLogAndCompaction() {
    List<String> types = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (List<String> scalar : SCALARS) {
      String type = scalar.get(0);
      String value = scalar.get(1);
      String none = "CAST(NULL AS " + type + ")";
      types.addAll(List.of(type, "ARRAY<" + type + ">", "MAP<STRING, ROW<x " + type + ", y INT>>"));
      values.addAll(
          List.of(value, "ARRAY[" + value + ", " + none + "]", "MAP['k', ROW(" + value + ", 1)]"));
    }
    // Flink generates code that does not compile for this literal. The next test reads the type.
    values.set(types.indexOf("ARRAY<BYTES>"), "NULL");
    types.add("ARRAY<MAP<INT, ARRAY<ARRAY<STRING>>>>");
    values.add("ARRAY[MAP[1, ARRAY[ARRAY['a'], ARRAY['b', 'c']]], MAP[2, ARRAY[ARRAY['d']]]]");
    List<String> columns = new ArrayList<>();
    List<String> full = new ArrayList<>();
    List<String> empty = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      columns.add("c" + i + " " + types.get(i));
      full.add("CAST(" + values.get(i) + " AS " + types.get(i) + ")");
      empty.add("CAST(NULL AS " + types.get(i) + ")");
    }
    String given =
        "SELECT " + String.join(", ", full) + " UNION ALL SELECT " + String.join(", ", empty);
    TableEnvironment batch = LocalFlink.lake(LocalFlink.batch(), lake.folder);
    run(batch, "CREATE TABLE t (" + String.join(", ", columns) + ")", "INSERT INTO t " + given);
    List<Row> expected = rows(batch, given);
    assertThat(expected)
        .hasSize(2)
        .anyMatch(row -> row.toString().contains("23:59:59.999, [23:59:59.999"));

    // Batch mode reuses objects; streaming mode copies each row from operator to operator.
    TableEnvironment streaming = LocalFlink.lake(LocalFlink.streaming(), lake.folder);
    String bounded = "SELECT * FROM t /*+ OPTIONS('scan.bounded.mode'='latest-offset') */";
    assertThat(rows(streaming, bounded)).containsExactlyInAnyOrderElementsOf(expected);
    lake.compact("t");
    assertThat(rows(batch, "SELECT * FROM t")).containsExactlyInAnyOrderElementsOf(expected);

    // Through generated code and a shuffle.
    assertThat(
            lines(
                batch,
                "SELECT c47['k'].x, c10[1], c51[2][2][1][1], MAX(c21) FROM t WHERE c0 GROUP BY c47['k'].x, c10[1], c51[2][2][1][1]"))
        .containsExactly("+I[naïve \"☃\", -2147483647, d, -9999999999999999.99]");
  }

  @Test
  void rowsReachUserCodeIntactWithObjectReuse() throws Exception {
    lake.create(
        "t",
        "id INT NOT NULL, tags ARRAY<INT>, at TIME(3), blobs ARRAY<BYTES>",
        Map.of("partitions", "1"));
    lake.write(
        "t",
        List.of(
            text("{\"id\":1,\"tags\":[1,null],\"at\":\"01:02:03.456\"}"),
            text("{\"id\":2,\"tags\":[],\"blobs\":[\"AQI=\"]}")));
    StreamExecutionEnvironment environment = LocalFlink.environment(LocalFlink.batch());
    environment.getConfig().enableObjectReuse();
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    run(
        tables,
        "CREATE CATALOG lake WITH ('type'='lakestream', 'warehouse'='" + lake.folder + "')");

    assertThat(tables.toDataStream(tables.from("lake.`default`.t")).executeAndCollect(10))
        .map(Row::toString)
        .containsExactly("+I[1, [1, null], 01:02:03.456, null]", "+I[2, [], null, [[1, 2]]]");
  }
}
