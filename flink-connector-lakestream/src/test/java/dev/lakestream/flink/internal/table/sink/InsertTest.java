package dev.lakestream.flink.internal.table.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.flink.LocalFlink;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

class InsertTest extends SqlSinkTest {
  private static final StreamId STREAM = StreamId.parse("s");
  private static final String METADATA =
      "ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', headers MAP<STRING, BYTES> METADATA";

  @Test
  void aTypedTableWritesItsColumnsKeyAndMetadataOnEveryExecution() {
    tables = LocalFlink.tables(LocalFlink.batch());
    catalog.createStream(
        STREAM,
        "id BIGINT NOT NULL, skipped ARRAY<INT>, note STRING",
        Map.of("partitions", "1", "key.fields", "id"));
    declare("t", "note STRING, " + METADATA + ", id BIGINT", "'sink.parallelism'='3'");
    String insert =
        "INSERT INTO t VALUES ('é', TO_TIMESTAMP_LTZ(1234, 3), MAP['a', CAST(x'31' AS BYTES), 'b', CAST(NULL AS BYTES)], 7)";

    LocalFlink.run(tables, insert, insert);

    assertThat(records())
        .hasSize(2)
        .allSatisfy(
            record -> {
              assertThat(text(record.value()))
                  .isEqualTo("{\"id\":7,\"skipped\":null,\"note\":\"é\"}");
              assertThat(text(record.key())).isEqualTo("{\"id\":7}");
              assertThat(record.timestampMillis()).isEqualTo(1234);
              assertThat(record.headers())
                  .containsExactlyInAnyOrder(
                      new Header("a", new byte[] {'1'}), new Header("b", null));
            });
  }

  @Test
  void aFormatsBytesAreTheValueAndRawNullIsATombstone() {
    catalog.createStream(STREAM, "id BIGINT", Map.of("partitions", "1"));
    declare(
        "raw_bytes",
        "line STRING, `key` BYTES METADATA",
        "'format'='raw', 'sink.parallelism'='1', 'sink.delivery-guarantee'='none'");
    declare("csv_lines", "a INT, " + METADATA + ", b STRING", "'format'='csv'");

    LocalFlink.run(
        tables,
        "INSERT INTO raw_bytes VALUES ('{ \"id\" : 1 }', x'6b'), (CAST(NULL AS STRING), x'6b')",
        "INSERT INTO csv_lines (a, b) VALUES (1, 'x')");

    assertThat(records())
        .map(record -> text(record.key()) + " " + text(record.value()))
        .containsExactly("k { \"id\" : 1 }", "k null", "null 1,x");
  }

  @Test
  void aFormatWithItsOwnOptionsWritesAKeyedStreamUnderItsKeys() {
    catalog.createStream(
        STREAM, "id BIGINT, note STRING", Map.of("partitions", "1", "key.fields", "id"));
    declare(
        "tuned",
        "id BIGINT, note STRING",
        "'format'='json', 'json.encode.ignore-null-fields'='true'");

    LocalFlink.run(tables, "INSERT INTO tuned (id) VALUES (7)");

    assertThat(records())
        .map(record -> text(record.key()) + " " + text(record.value()))
        .containsExactly("{\"id\":7} {\"id\":7}");
  }

  /** Sends a row to the partition that its first column names. */
  public static final class ByFirstColumn implements LakestreamPartitioner<RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    public int partition(RowData row, byte[] key, byte[] value, String stream, int[] partitions) {
      assertThat(text(value)).isEqualTo("{\"id\":" + row.getLong(0) + "}");
      return partitions[(int) row.getLong(0)];
    }
  }

  @Test
  void formatsStreamsAndPartitionsAreTheTablesToChoose() throws Exception {
    List.of("a", "b", "csv", "avro").forEach(this::createRaw);
    for (String name : List.of("typed1", "typed2", "fixed", "dealt", "own")) {
      catalog.createStream(
          StreamId.parse(name),
          name.equals("typed2") ? "extra INT, id BIGINT" : "id BIGINT",
          Map.of("partitions", name.startsWith("typed") ? "1" : "2"));
    }
    declareOver(
        "listed",
        "topic STRING METADATA, line STRING, h ARRAY<ROW<`key` STRING, `value` BYTES>> METADATA FROM 'header-list'",
        "'topic'='a;b', 'format'='raw', 'sink.semantic'='at-least-once'");
    declareOver("matched", "id BIGINT, topic STRING METADATA", "'stream-pattern'='typed.'");
    declareOver(
        "split",
        "n INT, k_id INT, k_n STRING, note STRING",
        "'stream'='csv', 'key.format'='json', 'key.fields'='k_n;k_id', 'key.fields-prefix'='k_', 'value.format'='csv', 'value.fields-include'='EXCEPT_KEY'");
    declareOver(
        "binary_rows",
        "id INT NOT NULL, note STRING NOT NULL",
        "'stream'='avro', 'key.format'='avro', 'key.fields'='id', 'value.format'='avro'");
    declareOver("fixed", "id BIGINT", "'stream'='fixed', 'sink.partitioner'='fixed'");
    declareOver("dealt", "id BIGINT", "'stream'='dealt', 'sink.partitioner'='round-robin'");
    declareOver(
        "own",
        "id BIGINT",
        "'stream'='own', 'sink.partitioner'='" + ByFirstColumn.class.getName() + "'");

    runTogether(
        "listed VALUES ('a', 'one', ARRAY[ROW('h', CAST(x'31' AS BYTES)), ROW('g', CAST(NULL AS BYTES)), ROW('h', CAST(x'32' AS BYTES))])",
        "listed (topic, line) VALUES ('default.b', 'two')",
        "matched VALUES (1, 'typed1'), (2, 'typed2')",
        "split VALUES (1, 2, 'x', 'y')",
        "binary_rows VALUES (1, 'hi')",
        "fixed VALUES (1), (1), (0)",
        "dealt VALUES (1), (1), (0)",
        "own VALUES (1), (1), (0)");

    assertThat(lines("a")).containsExactly("null one");
    assertThat(records("a", 0).get(0).headers())
        .containsExactly(
            new Header("h", new byte[] {'1'}),
            new Header("g", null),
            new Header("h", new byte[] {'2'}));
    assertThat(lines("b")).containsExactly("null two");
    assertThat(lines("typed1")).containsExactly("null {\"id\":1}");
    assertThat(lines("typed2")).containsExactly("null {\"extra\":null,\"id\":2}");
    assertThat(lines("csv")).containsExactly("{\"n\":\"x\",\"id\":2} 1,y");
    // Avro doubles a small number, and puts a string's length first.
    assertThat(records("avro", 0).get(0).key()).containsExactly(2);
    assertThat(records("avro", 0).get(0).value()).containsExactly(2, 4, 'h', 'i');
    assertThat(
            Stream.of("fixed", "dealt", "own")
                .map(name -> records(name, 0).size() + "+" + records(name, 1).size()))
        .containsExactly("3+0", "2+1", "1+2");
  }

  @Test
  void aRowsTopicMustBeOneOfTheTables() {
    List.of("a", "b", "ab").forEach(this::createRaw);
    declareOver("listed", "topic STRING METADATA, line STRING", "'stream'='a;b', 'format'='raw'");
    declareOver(
        "matched", "topic STRING METADATA, line STRING", "'topic-pattern'='[ab]', 'format'='raw'");

    Map.of(
            "listed VALUES ('ab', 'x')", "this sink writes only streams default.a, default.b",
            "matched VALUES ('ab', 'x')", "this sink writes only the streams that match [ab]",
            "listed (line) VALUES ('x')", "its topic is null")
        .forEach(
            (insert, message) ->
                assertThatThrownBy(() -> runTogether(insert)).hasStackTraceContaining(message));
    assertThat(lines("ab")).isEmpty();
  }

  @Test
  void planningRefusesWhatCannotWork() {
    catalog.createStream(STREAM, "id BIGINT NOT NULL, n BIGINT", Map.of());
    LocalFlink.run(tables, "CREATE TABLE endless (id BIGINT) WITH ('connector'='datagen')");
    String plain = "'sink.flush-interval'='1 s'";
    String keyed = "'key.format'='csv', 'value.format'='csv', ";
    String upsert = "id BIGINT PRIMARY KEY NOT ENFORCED";
    String one = "VALUES (1)";
    String[][] cases = {
      {"n BIGINT", plain, one, "leaves out its column id BIGINT NOT NULL"},
      {"id BIGINT", "'sink.transactional-id-prefix'='p'", one, "never time out. Remove it"},
      {
        "id BIGINT",
        "'sink.transaction-naming-strategy'='POOLING'",
        one,
        "never time out. Remove it"
      },
      {"id BIGINT, `key` BYTES METADATA", plain, "VALUES (1, x'01')", "Invalid metadata key 'key'"},
      {"id BIGINT", "'sink.flush-interval'='0 s'", one, "flush interval of 0 ms"},
      {
        "id BIGINT",
        "'sink.semantic'='exactly-once'",
        "SELECT id FROM endless",
        "checkpoints are off"
      },
      {
        "id BIGINT",
        "'sink.semantic'='none', 'sink.delivery-guarantee'='exactly-once'",
        one,
        "but differ"
      },
      {
        "id BIGINT, n BIGINT",
        plain,
        "SELECT id, COUNT(*) FROM endless GROUP BY id",
        "consuming update changes"
      },
      {"id BIGINT", "'sink.partitioner'='no.Such'", one, "a public class on the job's classpath"},
      {
        "id BIGINT",
        "'sink.partitioner'='java.lang.String'",
        one,
        "a public class on the job's classpath"
      },
      {
        "id BIGINT",
        keyed + "'key.fields'='id', 'sink.partitioner'='round-robin'",
        one,
        "would scatter"
      },
      {upsert, keyed + "'sink.partitioner'='fixed'", one, "PRIMARY KEY picks the partition"},
      {upsert, keyed + "'sink.buffer-flush.max-rows'='9'", one, "above 0, or neither"},
      {upsert, keyed + "'sink.buffer-flush.interval'='1 s'", one, "above 0, or neither"},
      {
        "id BIGINT",
        "'sink.buffer-flush.max-rows'='9', 'sink.buffer-flush.interval'='1 s'",
        one,
        "only an upsert table"
      },
      {
        "id BIGINT, headers MAP<STRING, BYTES> METADATA, `header-list` ARRAY<ROW<`key` STRING, `value` BYTES>> METADATA",
        plain,
        "(id) " + one,
        "Declare one of those columns VIRTUAL"
      },
    };

    for (int i = 0; i < cases.length; i++) {
      declare("t" + i, cases[i][0], cases[i][1]);
      assertRefused("t" + i + " " + cases[i][2]).hasStackTraceContaining(cases[i][3]);
    }
    declareOver("anywhere", "id BIGINT", "'stream-pattern'='s'");
    assertRefused("anywhere " + one).hasStackTraceContaining("topic STRING METADATA");
    declare("misspelt", "id BIGINT", "'sink.partitoner'='fixed'");
    assertRefused("misspelt " + one)
        .rootCause()
        .hasMessageContaining("sink.partitioner")
        .hasMessageNotContaining("sink.transaction");
  }

  private AbstractThrowableAssert<?, ?> assertRefused(String insert) {
    return assertThatThrownBy(() -> tables.executeSql("INSERT INTO " + insert), "%s", insert);
  }

  private void declare(String table, String columns, String options) {
    declareOver(table, columns, "'stream'='s', " + options);
  }

  private List<StreamRecord> records() {
    return records("s", 0);
  }
}
