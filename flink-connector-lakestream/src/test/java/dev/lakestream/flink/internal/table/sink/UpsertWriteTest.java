package dev.lakestream.flink.internal.table.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LocalFlink;
import dev.lakestream.internal.write.KeyPartitioner;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class UpsertWriteTest extends SqlSinkTest {
  private static final String COLUMNS = "id INT, note STRING, PRIMARY KEY (id) NOT ENFORCED";
  private static final String CSV = "'key.format'='csv', 'value.format'='csv'";

  private void createTyped(String stream) {
    catalog.createStream(
        StreamId.parse(stream),
        "note STRING NOT NULL, id INT NOT NULL",
        Map.of("primary-key", "id", "partitions", "1"));
  }

  private static String buffer(int rows, String interval) {
    return ", 'sink.buffer-flush.max-rows'='%d', 'sink.buffer-flush.interval'='%s'"
        .formatted(rows, interval);
  }

  @Test
  void changesBecomeRecordsAndTombstonesAndABufferKeepsEachKeysLast() throws Exception {
    StreamExecutionEnvironment environment =
        LocalFlink.environment(LocalFlink.streaming().set(PipelineOptions.OBJECT_REUSE, true));
    environment.setParallelism(1);
    StreamTableEnvironment session = StreamTableEnvironment.create(environment);
    tables = session;
    session.createTemporaryView(
        "changes",
        session.fromChangelogStream(
            environment.fromData(
                Types.ROW_NAMED(new String[] {"id", "note"}, Types.INT, Types.STRING),
                Row.ofKind(INSERT, 1, "a"),
                Row.ofKind(INSERT, 2, "b"),
                Row.ofKind(UPDATE_BEFORE, 1, "a"),
                Row.ofKind(UPDATE_AFTER, 1, "c"),
                Row.ofKind(INSERT, 3, "d"),
                Row.ofKind(DELETE, 2, "b")),
            Schema.newBuilder()
                .column("id", "INT NOT NULL")
                .column("note", "STRING")
                .primaryKey("id")
                .build()));
    List.of("csv", "small", "left", "right", "debezium", "by_note").forEach(this::createRaw);
    List.of("typed", "buffered").forEach(this::createTyped);
    declareOver("typed", COLUMNS, "'stream'='typed'");
    declareOver(
        "buffered",
        COLUMNS,
        "'stream'='buffered', 'sink.shuffle-by-partition'='true'" + buffer(9, "1 h"));
    declareOver("csv", COLUMNS, "'stream'='csv', " + CSV);
    declareOver("small", COLUMNS, "'stream'='small', " + CSV + buffer(2, "1 h"));
    declareOver(
        "routed",
        "topic STRING METADATA, " + COLUMNS,
        "'stream'='left;right', " + CSV + buffer(9, "1 h"));
    // With another key than the input's, the sink also gets the rows before each update.
    session.getConfig().set("table.exec.sink.upsert-materialize", "none");
    declareOver("by_note", "note STRING PRIMARY KEY NOT ENFORCED", "'stream'='by_note', " + CSV);
    declareOver("debezium", "id INT, note STRING", "'stream'='debezium', 'format'='debezium-json'");

    runTogether(
        "typed SELECT * FROM changes",
        "buffered SELECT * FROM changes",
        "csv SELECT * FROM changes",
        "by_note SELECT note FROM changes",
        "small SELECT * FROM changes",
        "routed VALUES ('left', 1, 'a'), ('right', 1, 'b'), ('default.left', 1, 'c')",
        "debezium SELECT * FROM changes WHERE id = 1");

    assertThat(lines("typed"))
        .map(line -> line.replace("\"", ""))
        .containsExactly(
            "{id:1} {note:a,id:1}",
            "{id:2} {note:b,id:2}",
            "{id:1} {note:c,id:1}",
            "{id:3} {note:d,id:3}",
            "{id:2} null");
    assertThat(lines("buffered"))
        .map(line -> line.replace("\"", ""))
        .containsExactly("{id:1} {note:c,id:1}", "{id:3} {note:d,id:3}", "{id:2} null");
    assertThat(lines("csv")).containsExactly("1 1,a", "2 2,b", "1 1,c", "3 3,d", "2 null");
    assertThat(lines("small")).containsExactly("1 1,a", "2 2,b", "1 1,c", "3 3,d", "2 null");
    assertThat(lines("by_note")).containsExactly("a a", "b b", "a null", "c c", "d d", "b null");
    assertThat(lines("left")).containsExactly("1 1,c");
    assertThat(lines("right")).containsExactly("1 1,b");
    assertThat(lines("debezium"))
        .map(line -> line.replace("\"", ""))
        .containsExactly(
            "null {before:null,after:{id:1,note:a},op:c}",
            "null {before:{id:1,note:a},after:null,op:d}",
            "null {before:null,after:{id:1,note:c},op:c}");
  }

  @Test
  void anEndlessJobEmptiesItsBuffersOnTimeAndAtCheckpoints() throws Exception {
    tables =
        LocalFlink.tables(
            LocalFlink.streaming()
                .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(10_000)));
    List.of("timed", "held").forEach(this::createRaw);
    declareOver(
        "timed",
        COLUMNS,
        "'stream'='timed', 'sink.delivery-guarantee'='at-least-once', " + CSV + buffer(9, "20 ms"));
    declareOver("held", COLUMNS, "'stream'='held', " + CSV + buffer(9, "1 h"));
    LocalFlink.run(
        tables,
        "CREATE TABLE ticks (n INT) WITH ('connector'='datagen', 'rows-per-second'='100')",
        "CREATE VIEW counts AS SELECT 1 AS id, CAST(COUNT(*) AS STRING) AS note FROM ticks");
    StatementSet statements = tables.createStatementSet();
    statements.addInsertSql("INSERT INTO timed SELECT * FROM counts");
    statements.addInsertSql("INSERT INTO held SELECT * FROM counts");
    JobClient job = statements.execute().getJobClient().orElseThrow();

    while (lines("timed").size() < 2) {
      assertThat(job.getJobExecutionResult()).isNotDone();
      Thread.sleep(10);
    }
    // Without a drain the input never ends, so only the checkpoint can empty the buffer.
    job.stopWithSavepoint(
            false,
            warehouse.resolve("savepoints").toUri().toString(),
            SavepointFormatType.CANONICAL)
        .get();

    List<String> timed = lines("timed");
    assertThat(lines("held")).containsExactly(timed.get(timed.size() - 1));
  }

  @Test
  void aBatchInsertPutsEachKeyInItsOwnPartition() throws Exception {
    tables = LocalFlink.tables(LocalFlink.batch());
    createTyped("typed");
    catalog.createStream(StreamId.parse("csv"), "payload BYTES", Map.of("format", "raw"));
    declareOver("typed", COLUMNS, "'stream'='typed'" + buffer(9, "1 h"));
    declareOver("csv", COLUMNS, "'stream'='csv', " + CSV);

    runTogether(
        "typed SELECT id, MAX(note) FROM (VALUES (1, 'a'), (1, 'b')) AS t (id, note) GROUP BY id",
        "csv VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')");

    assertThat(lines("typed")).containsExactly("{\"id\":1} {\"note\":\"b\",\"id\":1}");
    for (String id : List.of("1", "2", "3", "4")) {
      assertThat(records("csv", KeyPartitioner.partition(id.getBytes(UTF_8), 1, 4)))
          .map(record -> text(record.key()))
          .containsOnlyOnce(id);
    }
  }
}
