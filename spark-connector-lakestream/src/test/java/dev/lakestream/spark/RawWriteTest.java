package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.sql;
import static dev.lakestream.spark.Writes.assertRefusedEarly;
import static dev.lakestream.spark.Writes.raw;
import static dev.lakestream.spark.Writes.records;
import static dev.lakestream.spark.Writes.text;
import static dev.lakestream.spark.Writes.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.option.Option;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.write.WriteOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class RawWriteTest {
  @Test
  void takesTheKafkaSinksColumnsAndIgnoresOthers() {
    Lake.create("r_columns", "id INT", 2);

    raw("""
        SELECT * FROM VALUES
          ('k', X'76', array(named_struct('key', 'h', 'value', X'31'), named_struct('key', 'h', 'value', NULL)),
            1, timestamp_micros(1999), 'elsewhere', 5),
          (NULL, NULL, NULL, 1, timestamp_micros(0), NULL, 6)
          AS t(key, value, headers, partition, timestamp, topic, offset)
        """)
        .option("STREAM", "default.r_columns")
        .save();

    assertThat(records("r_columns"))
        .extracting(
            r ->
                "%s %s %s %d %d"
                    .formatted(
                        text(r.key()),
                        text(r.value()),
                        r.headers(),
                        r.partition(),
                        r.timestampMillis()))
        .containsExactly("k v [h=1, h=null] 1 1", "null null [] 1 0");
  }

  @Test
  void aTopicColumnRoutesRowsAndABadRowFailsThemAllInEveryStream() {
    Lake.create("r_left", "id INT", 1);
    Lake.create("r_right", "id INT", 1);
    String rows =
        "SELECT /*+ COALESCE(1) */ * FROM VALUES ('r_left', 'a', 0), ('r_right', 'b', 0), ('default.r_left', 'c', 0), ('r_left', 'd', 0) %s AS t(topic, value, partition)";
    String[][] cases = {
      {", (NULL, 'x', 0)", "'topic' is null"},
      {", ('r_absent', 'x', 0)", "default.r_absent does not exist"},
      {", ('r_left', 'x', -1)", "no partition -1"}
    };

    for (String[] bad : cases) {
      assertThatThrownBy(() -> raw(rows.replace("%s", bad[0])).save()).hasMessageContaining(bad[1]);
      Writes.assertNothingStaged("r_left");
      Writes.assertNothingStaged("r_right");
    }
    raw(rows.replace("%s", "")).mode("append").save();

    assertThat(values("r_left")).containsExactly("a", "c", "d");
    assertThat(values("r_right")).containsExactly("b");
  }

  @Test
  void atLeastOnceWritesWithNoTransaction() {
    Lake.create("r_direct", "id INT", 1);

    raw("SELECT 'a' AS value")
        .option("topic", "r_direct")
        .option("deliveryGuarantee", "at-least-once")
        .save();

    assertThat(values("r_direct")).containsExactly("a");
    try (var warehouse = Warehouse.open(WarehouseConfig.of(Lake.OPTIONS))) {
      var log = warehouse.streams().load(StreamId.parse("r_direct")).log(0);
      assertThat(new LogIndex(warehouse.storage(), log).findLast().orElseThrow().location())
          .doesNotStartWith("staged/");
    }
  }

  @Test
  void refusesWrongOptionsAndColumnsBeforeAnyTask(@TempDir Path folder) {
    Lake.create("r_strict", "id INT", 1);
    String value = "SELECT 'a' AS value";
    String[][] options = {
      {"kafka.bootstrap.servers", Lake.SECRET, "'warehouse' says"},
      {"kafka.partitioner.class", Lake.SECRET, "'partition' column"},
      {"kafka.compression.type", Lake.SECRET, "'wal.compression'"},
      {"includeHeaders", "true", "is for reads"},
      {"stream", "r_strict", "mean the same"},
      {"topic", "r_absent", "default.r_absent does not exist"},
      {"topic", "a,b", "one stream's name"},
      {"operation", "delete", "Unknown option"},
      {"deliveryGuarantee", "none", "exactly-once, at-least-once"}
    };
    String[][] queries = {
      {"SELECT 1 AS id", "without a column 'value'"},
      {"SELECT 1 AS value", "'value' has type INT"},
      {value + ", 1 AS key", "STRING or BINARY"},
      {value + ", 1L AS partition", "'partition' has type BIGINT"},
      {value + ", 1L AS timestamp", "'timestamp' has type BIGINT"},
      {value + ", map('a', 'b') AS headers", "'headers' has type MAP"}
    };

    for (String[] bad : options) {
      assertRefusedEarly(
          () -> raw(value).option("topic", "r_strict").option(bad[0], bad[1]).save(), bad[2]);
    }
    for (String[] bad : queries) {
      assertRefusedEarly(() -> raw(bad[0]).option("topic", "r_strict").save(), bad[1]);
    }
    assertRefusedEarly(() -> raw(value).save(), "Set option 'topic'");
    assertRefusedEarly(() -> raw(value).mode("overwrite").save(), "only takes appends");
    assertRefusedEarly(() -> raw(value).mode("ignore").save(), "mode append");
    assertRefusedEarly(() -> raw(value).partitionBy("value").save(), "partitionBy");
    sql(
        "CREATE TEMPORARY VIEW r_view USING lakestream OPTIONS (subscribe 'r_strict', warehouse '"
            + Lake.FOLDER
            + "')");
    assertRefusedEarly(() -> sql("INSERT INTO r_view SELECT * FROM r_view"), "is for reads");
    assertRefusedEarly(
        () ->
            Lake.SPARK
                .readStream()
                .format("rate")
                .load()
                .selectExpr("string(value) AS value")
                .writeStream()
                .format("lakestream")
                .options(Lake.OPTIONS)
                .option("topic", "r_strict")
                .option("checkpointLocation", folder.toString())
                .trigger(Trigger.Continuous("1 second"))
                .start()
                .awaitTermination(60_000),
        "continuous or real-time trigger");

    assertThat(values("r_strict")).isEmpty();
  }

  @Test
  void everyOptionIsDescribed() {
    assertThat(
            Stream.of(WriteOptions.COMMON, WriteOptions.TABLE, WriteOptions.FORMAT)
                .<Option<?>>flatMap(List::stream))
        .allSatisfy(option -> assertThat(option.description()).endsWith("."));
  }
}
