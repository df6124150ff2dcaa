package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class BinaryFormatsTest extends LakeTest {
  private static final String COLUMNS =
      """
      (id BIGINT NOT NULL, small TINYINT, price DECIMAL(30,2), d DATE, t TIME(0), ts TIMESTAMP(3),
       tags ARRAY<STRING>, m MAP<STRING, ROW<x DOUBLE, y BOOLEAN>>)
      """;
  private static final String VALUES =
      """
      VALUES (1, CAST(-2 AS TINYINT), -1.28, DATE '1969-12-31', TIME '10:00:01',
        TIMESTAMP '2026-01-31 10:00:00.5', ARRAY['é', CAST(NULL AS STRING)], MAP['k', ROW(1.5E0, TRUE)])
      """;
  private static final String ROW =
      "+I[1, -2, -1.28, 1969-12-31, 10:00:01, 2026-01-31T10:00:00.500, [é, null], {k=+I[1.5, true]}]";

  @Test
  void anAvroStreamHoldsTheBytesOfFlinksOwnFormat() {
    TableEnvironment tables = LocalFlink.lake(LocalFlink.batch(), lake.folder);
    run(
        tables,
        "CREATE TABLE s " + COLUMNS + " WITH ('format'='avro', 'partitions'='1')",
        "CREATE TEMPORARY TABLE by_flink %s WITH ('connector'='lakestream', 'warehouse'='%s', 'stream'='s', 'format'='avro')"
            .formatted(COLUMNS, lake.folder),
        "INSERT INTO s " + VALUES,
        "INSERT INTO by_flink " + VALUES);
    lake.compact("s");

    assertThat(lake.catalog.loadStream(StreamId.parse("s")).options())
        .containsEntry("format", "avro");
    assertThat(lines(tables, "SELECT * FROM s UNION ALL SELECT * FROM by_flink"))
        .containsExactly(ROW, ROW, ROW, ROW);
    List<StreamRecord> records = lake.log("s", 0).read(0, 2);
    assertThat(records.get(0).value()).isEqualTo(records.get(1).value());
  }

  @Test
  void aProtobufStreamHasDeclaredColumnsOrThoseOfItsSchema() {
    TableEnvironment tables = LocalFlink.lake(LocalFlink.batch(), lake.folder);
    run(
        tables,
        "CREATE TABLE s " + COLUMNS + " WITH ('format'='protobuf')",
        "INSERT INTO s " + VALUES,
        """
        CREATE TABLE clicks WITH ('format' = 'protobuf', 'partitions' = '1', 'schema' = '
          syntax = "proto3";
          message Click { string url = 1; uint32 count = 2; }')
        """,
        "ALTER TABLE clicks SET ('bad-records' = 'fail')",
        "INSERT INTO clicks VALUES ('a', 7)");
    lake.compact("s");

    assertThat(lines(tables, "SELECT * FROM s")).containsExactly(ROW);
    assertThat(lines(tables, "SELECT * FROM clicks")).containsExactly("+I[a, 7]");
    assertThat(lake.log("clicks", 0).read(0, 1).get(0).value()).containsExactly(10, 1, 'a', 16, 7);
  }
}
