package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static dev.lakestream.spark.Lake.message;
import static dev.lakestream.spark.Lake.metric;
import static dev.lakestream.spark.Lake.scanOf;
import static dev.lakestream.spark.Lake.sql;
import static dev.lakestream.spark.Lake.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import scala.jdk.javaapi.CollectionConverters;

@Timeout(120)
class BatchScanTest {
  @Test
  void everyScanOfAQuerySeesTheSameEndsWhileOthersAppend() {
    Lake.create("racing", "id INT", 2);
    Lake.writeIds("racing", 0, 0, 1);
    Lake.raw().option("subscribe", "racing").load().createOrReplaceTempView("racing_raw");
    Dataset<Row> table = SPARK.table("lake.default.racing");
    table.createOrReplaceTempView("racing_view");
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> appender =
        CompletableFuture.runAsync(
            () -> {
              for (int id = 1; !done.get(); id++) {
                Lake.writeIds("racing", id % 2, id, id + 1);
                // Often enough to fall between two scans, and no more: each is an object to read.
                LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
              }
            });
    try {
      Set<String> totals = new HashSet<>();
      while (totals.size() < 3 && !appender.isDone()) {
        String[] seen =
            sql("""
                SELECT count(a.id), count(b.id), count(*), (SELECT count(*) FROM racing_raw)
                FROM racing_view a FULL JOIN (SELECT id FROM lake.default.racing WHERE id >= 0) b USING (id)
                """)
                .get(0)
                .split(",", -1);
        assertThat(seen).containsOnly(seen[0]);
        totals.add(seen[0]);
      }
    } finally {
      done.set(true);
      appender.join();
    }
  }

  @Test
  void anAppendBetweenThePlanningOfTwoScansIsLeftToTheNextQuery() {
    Lake.create("twice", "id INT", 1);
    Lake.writeIds("twice", 0, 0, 2);
    SparkSession session = SPARK.newSession();
    Rule<LogicalPlan> append =
        new Rule<>() {
          // Spark finishes a subquery, and so builds its scan, before it builds the outer ones.
          @Override
          public LogicalPlan apply(LogicalPlan plan) {
            if (plan instanceof Subquery) {
              Lake.writeIds("twice", 0, 0, 1);
            }
            return plan;
          }
        };
    session
        .experimental()
        .extraOptimizations_$eq(CollectionConverters.asScala(List.of(append)).toList());
    Dataset<Row> table = session.table("lake.default.twice");
    table.union(table.where("id >= 0")).createOrReplaceTempView("doubled");

    assertThat(
            text(
                session.sql(
                    "SELECT count(*), (SELECT count(id) FROM lake.default.twice) FROM doubled")))
        .containsExactly("4,2");
    assertThat(table.count()).isGreaterThan(2);
    assertThat(table.queryExecution().optimizedPlan().stats().rowCount().get().longValue())
        .isEqualTo(table.count());
  }

  @Test
  void countComesFromTheIndexAndAgreesWithTheRows() {
    Lake.create("counted", "id INT", 1);
    assertThat(sql("SELECT count(*) FROM lake.default.counted")).containsExactly("0");
    Lake.write("counted", message("{}"), Message.of("k".getBytes(UTF_8), null));
    Lake.leaveGap("counted", 0, 3);
    Lake.writeIds("counted", 0, 0, 2);
    Lake.compact("counted");
    Dataset<Row> compacted = SPARK.sql("SELECT count(*), count(2) FROM lake.default.counted");
    assertThat(text(compacted)).containsExactly("4,4");
    assertThat(metric(compacted, "bytesFetched")).isZero();

    for (int round = 1; round <= 2; round++) {
      Lake.write("counted", message("{}"), message("not JSON"));
      Lake.leaveGap("counted", 0, 2);
      Dataset<Row> table = SPARK.table("lake.default.counted");
      Dataset<Row> raw = Lake.raw().option("subscribe", "counted").load().selectExpr("count(*)");
      assertThat(table.count()).isEqualTo(4 + round).isEqualTo(text(table).size());
      assertThat(text(raw)).containsExactly("" + (4 + 2 * round));
      assertThat(metric(raw, "bytesFetched")).isZero();
      Lake.compact("counted");
    }
    assertThat(sql("SELECT count(id), count(*) FROM lake.default.counted")).containsExactly("2,6");
  }

  @Test
  void aRangeThatEndsInAGapEndsWithNoAlarm() {
    Lake.create("gapped", "id INT", 1);
    Lake.writeIds("gapped", 0, 0, 2);
    Lake.leaveGap("gapped", 0, 3);
    for (int round = 0; round < 2; round++) {
      for (String end : List.of("latest", "{\"gapped\":{\"0\":4}}")) {
        Dataset<Row> rows =
            Lake.raw()
                .option("subscribe", "gapped")
                .option("endingOffsets", end)
                .load()
                .select("offset");
        assertThat(text(rows)).containsExactly("0", "1");
        assertThat(metric(rows, "dataLoss")).isZero();
      }
      Lake.compact("gapped");
    }
  }

  @Test
  void aLimitStopsTheScanButNotBeforeItIsMet() {
    Lake.create("limited", "id INT", 1);
    Lake.write("limited", message("not JSON"), message("not JSON"), message("not JSON"));
    for (int file = 0; file < 3; file++) {
      Lake.writeIds("limited", 0, file * 100, file * 100 + 100);
      Lake.compact("limited");
    }
    // Small files are all fetched ahead, so only this shows how far the scan has read.
    Lake.write("limited", message("not JSON"));
    Dataset<Row> all = SPARK.table("lake.default.limited");
    Dataset<Row> some = all.limit(2);

    assertThat(text(some)).containsExactly("0", "1");
    assertThat(text(all)).hasSize(300);
    assertThat(metric(some, "numOutputRows")).isEqualTo(2);
    assertThat(metric(some, "deadLetters")).isEqualTo(3);
    assertThat(metric(all, "deadLetters")).isEqualTo(4);
    assertThat(text(all.where("id > 250").limit(2))).containsExactly("251", "252");
    assertThat(text(all.limit(2).offset(1))).containsExactly("1");
  }

  @Test
  void onlyTheNestedFieldsThatAQueryUsesAreRead() {
    String columns =
        "s ROW<a INT, t ROW<b INT, c INT>>, l ARRAY<ROW<a INT, b INT>>, m MAP<STRING, ROW<a INT, b INT>>";
    Lake.create("deep", columns, 1);
    Message[] records = {
      message(
          "{\"s\":{\"a\":1,\"t\":{\"b\":2,\"c\":3}},\"l\":[{\"a\":4,\"b\":5},null],\"m\":{\"k\":{\"a\":6,\"b\":7}}}"),
      message("{\"s\":{\"a\":1}}"),
      message("{}")
    };
    Lake.write("deep", records);
    Lake.compact("deep");
    Lake.write("deep", records);
    Dataset<Row> table = SPARK.table("lake.default.deep");
    Dataset<Row> declared = Lake.raw().option("subscribe", "deep").schema(table.schema()).load();

    for (Dataset<Row> rows : List.of(table, declared)) {
      Dataset<Row> query = rows.selectExpr("S.T.C", "to_json(l.b)", "m['k'].b", "s IS NULL");
      assertThat(text(query))
          .hasSize(6)
          .containsOnly("3,[5,null],7,false", "null,null,null,false", "null,null,null,true");
      assertThat(scanOf(query).schema().catalogString())
          .isEqualTo(
              "struct<s:struct<t:struct<c:int>>,l:array<struct<b:int>>,m:map<string,struct<b:int>>>");
    }
  }

  @Test
  void timeTravelReadsWhatHadBeenAppended() {
    Lake.create("past", "id INT", 2);
    Lake.writeIds("past", 0, 0, 2);
    long millis = System.currentTimeMillis();
    while (System.currentTimeMillis() <= millis) {
      Thread.onSpinWait();
    }
    // Its own timestamp is older, and does not count.
    Lake.write("past", message("{\"id\":2}").withPartition(0).withTimestamp(5));
    Lake.writeIds("past", 1, 3, 4);
    String then =
        Instant.ofEpochMilli(millis)
            .atZone(ZoneId.of("Asia/Kathmandu"))
            .toLocalDateTime()
            .toString();

    for (int round = 0; round < 2; round++) {
      assertThat(sql("SELECT id FROM lake.default.past TIMESTAMP AS OF '" + then + "'"))
          .containsExactly("0", "1");
      assertThat(SPARK.read().option("timestampAsOf", then).table("lake.default.past").count())
          .isEqualTo(2);
      assertThat(
              Lake.raw().option("subscribe", "past").option("timestampAsOf", then).load().count())
          .isEqualTo(2);
      Lake.compact("past");
    }
    assertThat(
            sql(
                "SELECT id FROM lake.default.past EXCEPT SELECT id FROM lake.default.past TIMESTAMP AS OF '"
                    + then
                    + "'"))
        .containsExactlyInAnyOrder("2", "3");
    assertThat(sql("SELECT id FROM lake.default.past TIMESTAMP AS OF '2001-01-01'")).isEmpty();
  }

  @Test
  void aTableWithAPrimaryKeyReadsAsTheLatestRowOfEachKey() {
    Lake.STREAMS.createStream(
        StreamId.parse("stock"), "id INT, n INT", Map.of("partitions", "2", "primary-key", "id"));
    Lake.write("stock", put(1, 10), put(2, 20), put(3, 30));
    Lake.compact("stock");
    Lake.write("stock", put(1, 11).withTimestamp(9_000_000_000_000L));
    Lake.write("stock", Message.of(key(2), null).withTimestamp(9_000_000_000_000L));
    SparkSession small = SPARK.newSession();
    small.conf().set("spark.sql.files.maxPartitionBytes", "1");

    for (int round = 0; round < 2; round++) {
      Dataset<Row> table = small.table("lake.default.stock");
      assertThat(text(table)).containsExactlyInAnyOrder("1,11", "3,30");
      assertThat(table.count()).isEqualTo(2);
      assertThat(text(table.limit(3))).containsExactlyInAnyOrder("1,11", "3,30");
      // Pruning the later records must not bring back the ones that they replaced.
      assertThat(text(table.where("n IN (10, 20)"))).isEmpty();
      assertThat(text(table.where("_stream_timestamp < TIMESTAMP '2200-01-01'")))
          .containsExactly("3,30");
      Lake.compact("stock");
    }
    Lake.assertRefused(
        "SELECT * FROM lake.default.stock WITH ('minPartitions' = '9')",
        "minPartitions",
        "primary key");
  }

  private static Message put(int id, int n) {
    return Message.of(key(id), "{\"id\":%d,\"n\":%d}".formatted(id, n).getBytes(UTF_8));
  }

  private static byte[] key(int id) {
    return ("{\"id\":" + id + "}").getBytes(UTF_8);
  }
}
