package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static dev.lakestream.spark.Sources.drain;
import static dev.lakestream.spark.Sources.raw;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.ForeachWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whole queries. */
@Timeout(180)
class StreamingReadTest {
  private static final List<String> REAL_TIME_ROWS = new CopyOnWriteArrayList<>();

  @TempDir Path checkpoint;
  private final List<StreamingQuery> started = new ArrayList<>();

  @AfterEach
  void stopQueries() throws TimeoutException {
    for (StreamingQuery query : started) {
      query.stop();
    }
  }

  @Test
  void aFileWithMoreRowsThanTheLimitIsReadInExactBatches() throws Exception {
    Lake.create("thousand", "id INT", 1);
    Lake.writeIds("thousand", 0, 0, 1000);
    Lake.compact("thousand");
    Dataset<Row> rows =
        SPARK
            .readStream()
            .option("maxOffsetsPerTrigger", 300)
            .option("kafka.group.id", "loader")
            .table("lake.default.thousand");
    List<List<String>> batches = new CopyOnWriteArrayList<>();

    StreamingQuery query =
        start(Sources.into(batches, rows, checkpoint).trigger(Trigger.AvailableNow()));
    query.awaitTermination();

    assertThat(batches).extracting(List::size).containsExactly(300, 300, 300, 100);
    assertThat(batches.stream().flatMap(List::stream)).containsExactlyElementsOf(numbers(0, 1000));
    assertThat(
            Arrays.stream(query.recentProgress())
                .map(each -> each.sources()[0].metrics().get("maxOffsetsBehindLatest")))
        .containsExactly("700", "400", "100", "0");
    assertThat(query.recentProgress()[0].sources()[0].latestOffset()).contains("{\"0\":1000}");
    assertThat(Lake.STREAMS.log(StreamId.parse("thousand"), 0).listCursors())
        .isEqualTo(Map.of("loader", 1000L));
  }

  @Test
  void afterDowntimeLongerThanRetentionItFailsOrResumesAtTheTrimMark() throws Exception {
    Lake.create("expiring", "id INT", 1);
    Lake.writeIds("expiring", 0, 0, 10);
    String options = "subscribe=expiring startingOffsets=earliest maxOffsetsPerTrigger=20";
    assertThat(drain(raw(options).load().select("offset"), checkpoint))
        .containsExactly(numbers(0, 10));
    Lake.writeIds("expiring", 0, 10, 80);
    Lake.trim("expiring", 0, 50);

    assertThatThrownBy(() -> drain(raw(options).load().select("offset"), checkpoint))
        .hasMessageContainingAll(
            "partition 0", "from offset 10", "starts at offset 50", "failOnDataLoss");
    assertThat(drain(raw(options + " failOnDataLoss=false").load().select("offset"), checkpoint))
        .containsExactly(numbers(50, 70), numbers(70, 80));
  }

  @Test
  void aBatchThatEndsInAGapEndsWithNoAlarm() throws Exception {
    Lake.create("pauses", "id INT", 1);
    Lake.writeIds("pauses", 0, 0, 2);
    Lake.leaveGap("pauses", 0, 3);
    Lake.compact("pauses");
    Lake.writeIds("pauses", 0, 2, 3);
    Lake.leaveGap("pauses", 0, 2);
    Dataset<Row> rows =
        raw("subscribe=pauses startingOffsets=earliest maxOffsetsPerTrigger=4")
            .schema("id INT")
            .load();

    assertThat(drain(rows.select("id", "_stream_offset"), checkpoint))
        .containsExactly(List.of("0,0", "1,1"), List.of("2,5"));
  }

  @Test
  void latestIsKeptAcrossARestartBeforeTheFirstBatch() throws Exception {
    Lake.create("late", "id INT", 2);
    Lake.writeIds("late", 0, 0, 5);
    Dataset<Row> rows = raw("subscribe=late").load().select("partition", "offset");
    assertThat(drain(rows, checkpoint)).containsExactly(List.of());
    // All that is left is what a driver that died before logging its first batch would leave.
    for (String log : List.of("offsets/0", "offsets/.0.crc", "commits/0", "commits/.0.crc")) {
      Files.deleteIfExists(checkpoint.resolve(log));
    }
    Lake.writeIds("late", 0, 5, 6);
    Lake.writeIds("late", 1, 6, 7);

    assertThat(drain(rows, checkpoint)).containsExactly(List.of("0,5", "1,0"));
  }

  @Test
  void aRunningQueryFindsNewStreamsAndPartitions() throws Exception {
    List<List<String>> batches = new CopyOnWriteArrayList<>();
    Dataset<Row> rows =
        raw("subscribePattern=found[0-9]").load().select("topic", "partition", "offset");
    StreamingQuery query = start(Sources.into(batches, rows, checkpoint));
    query.processAllAvailable();

    Lake.create("found1", "id INT", 1);
    Lake.writeIds("found1", 0, 0, 2);
    Lake.STREAMS.setStreamOptions(StreamId.parse("found1"), Map.of("partitions", "2"));
    Lake.writeIds("found1", 1, 2, 3);
    await(query, () -> batches.stream().mapToInt(List::size).sum() >= 3);
    query.stop();

    assertThat(batches.stream().flatMap(List::stream))
        .containsExactlyInAnyOrder(
            "default.found1,0,0", "default.found1,0,1", "default.found1,1,0");
    assertThat(query.exception().isEmpty()).isTrue();
  }

  @Test
  void aTableWithAPrimaryKeyStreamsItsChanges() throws Exception {
    Lake.STREAMS.createStream(
        StreamId.parse("changes"),
        "n INT, shop STRING, id INT",
        Map.of("partitions", "1", "primary-key", "id;shop"));
    byte[] key = "{\"id\":1,\"shop\":\"x\"}".getBytes(UTF_8);
    for (int n = 1; n <= 2; n++) {
      Lake.compact("changes");
      byte[] value = "{\"n\":%d,\"shop\":\"x\",\"id\":1}".formatted(n).getBytes(UTF_8);
      Lake.write(
          "changes",
          Message.of(key, value),
          Message.of(key, null),
          Message.of(key, "not JSON".getBytes(UTF_8)));
    }
    Dataset<Row> rows = SPARK.readStream().table("lake.default.changes");

    assertThat(drain(rows.select("n", "shop", "id", "_stream_tombstone"), checkpoint))
        .containsExactly(List.of("1,x,1,false", "null,x,1,true", "2,x,1,false", "null,x,1,true"));
  }

  @Test
  void realTimeModeIsRefusedAnExactlyOnceWrite() throws Exception {
    Lake.create("live_in", "id INT", 1);
    Lake.create("live_out", "id INT", 1);
    SparkSession session = SPARK.newSession();
    session.conf().set("spark.sql.streaming.realTimeMode.allowlistCheck", false);

    StreamingQuery query =
        session
            .readStream()
            .table("lake.default.live_in")
            .writeStream()
            .option("checkpointLocation", checkpoint.toString())
            .outputMode("update")
            .trigger(Trigger.RealTime("1 minute"))
            .toTable("lake.default.live_out");

    assertThatThrownBy(query::awaitTermination)
        .hasMessageContainingAll("real-time trigger", "at-least-once");
  }

  @Test
  void realTimeModeDeliversEachRecordOnceAcrossBatches() throws Exception {
    Lake.create("live", "id INT", 3);
    Lake.writeIds("live", 0, 0, 40);
    SparkSession session = SPARK.newSession();
    session.conf().set("spark.sql.streaming.realTimeMode.minBatchDuration", 100);
    StreamingQuery query =
        start(
            session
                .readStream()
                .table("lake.default.live")
                .writeStream()
                .option("checkpointLocation", checkpoint.toString())
                .outputMode("update")
                .trigger(Trigger.RealTime(700))
                .foreach(new SlowCollector()));
    await(query, () -> REAL_TIME_ROWS.size() >= 40);
    Lake.writeIds("live", 1, 40, 41);
    Lake.writeIds("live", 2, 41, 42);
    await(
        query,
        () ->
            query.lastProgress() != null
                && query
                    .lastProgress()
                    .sources()[0]
                    .endOffset()
                    .contains("{\"0\":40,\"1\":1,\"2\":1}"));
    query.stop();

    assertThat(REAL_TIME_ROWS).containsExactlyInAnyOrderElementsOf(numbers(0, 42));
    assertThat(query.exception().isEmpty()).isTrue();
  }

  /** Slow enough that a batch's time runs out in the middle of the first WAL object. */
  private static final class SlowCollector extends ForeachWriter<Row> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean open(long partition, long epoch) {
      return true;
    }

    @Override
    public void process(Row row) {
      REAL_TIME_ROWS.add(row.mkString());
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }

    @Override
    public void close(Throwable failure) {}
  }

  private StreamingQuery start(DataStreamWriter<Row> writer) throws TimeoutException {
    StreamingQuery query = writer.start();
    started.add(query);
    return query;
  }

  private static void await(StreamingQuery query, BooleanSupplier condition)
      throws StreamingQueryException {
    while (!condition.getAsBoolean()) {
      assertThat(query.awaitTermination(20)).isFalse();
    }
  }

  private static List<String> numbers(int from, int until) {
    return IntStream.range(from, until).mapToObj(Integer::toString).toList();
  }
}
