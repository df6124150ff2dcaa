package dev.lakestream.targets;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** On a current engine, which is a library and not the server. */
class CurrentClickHouseTest extends ClickHouseContract {
  @Override
  TargetServer server() {
    return TargetServer.chdb();
  }

  @Override
  String liveOnly() {
    return "";
  }

  @Override
  protected List<String> rows(String table, String... columns) throws Exception {
    // Rows expire as parts are merged.
    if (query("SHOW CREATE TABLE " + name(table)).get(0).contains("TTL")) {
      query("OPTIMIZE TABLE " + name(table) + " FINAL");
    }
    return super.rows(table, columns);
  }

  @Test
  void holdsEveryType() throws Exception {
    assertThat(everyType())
        .containsExactly(
            "true|-1|-300|70000|-5000000000|0.5|-2.25|-1.25|1234567890123.45|-1234567890123456789.4567|1969-12-31|30600500000|1965-01-31 10:00:00.000123|2026-01-31 10:00:00.000123|Zoë|hi|['a',NULL]|{\"city\":\"Oslo\"}|{\"k\":1}|[{\"sku\":\"s\"}]",
            "null|".repeat(16) + "[]|null|null|null");
  }

  @Test
  void aDateThatItWouldChangeIsADeadLetter() throws Exception {
    create("id INT, due DATE");
    lake.write(
        record("1", "{'id':1,'due':'1899-12-31'}"), record("2", "{'id':2,'due':'1900-01-01'}"));
    lake.copy("c");
    assertThat(rows(TABLE, "id", "due")).containsExactly("2|1900-01-01");
    assertThat(rows(TABLE + "_dlt", "reason"))
        .containsExactly("column 'due' is on 1899-12-31, outside ClickHouse's years 1900 to 2299");
  }

  @Test
  void aBacklogMaySpanManyPartitionsAndSettingsMayChange() throws Exception {
    create(COLUMNS, "partition-by=id", "row-retention=1 d");
    lake.write(puts(0, 150, "a"));
    lake.copy("c");
    lake.set("copy.c.row-retention=none", "copy.c.properties.parts_to_delay_insert=500");
    lake.copy("c");

    assertThat(rows(TABLE, "id")).hasSize(150);
    assertThat(query("SHOW CREATE TABLE " + name(TABLE)).get(0))
        .contains("parts_to_delay_insert = 500")
        .doesNotContain("TTL");
  }
}
