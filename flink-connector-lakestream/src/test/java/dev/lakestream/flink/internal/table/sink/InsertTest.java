package dev.lakestream.flink.internal.table.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Header;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.LocalFlink;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InsertTest {
  private static final StreamId STREAM = StreamId.parse("s");
  private static final String METADATA =
      "ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', headers MAP<STRING, BYTES> METADATA";

  @TempDir Path warehouse;
  private StreamCatalog catalog;
  private TableEnvironment tables = LocalFlink.tables(LocalFlink.streaming());

  @BeforeEach
  void open() {
    catalog = Lakestream.open(Map.of("warehouse", warehouse.toString()));
  }

  @AfterEach
  void close() {
    catalog.close();
  }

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

  @Test
  void planningRefusesWhatCannotWork() {
    catalog.createStream(STREAM, "id BIGINT NOT NULL, n BIGINT", Map.of());
    declare("plain", "id BIGINT, n BIGINT", "'sink.flush-interval'='1 s'");
    declare("partial", "n BIGINT", "'sink.flush-interval'='1 s'");
    declare("prefixed", "id BIGINT", "'sink.transactional-id-prefix'='p'");
    declare("keyed", "id BIGINT, `key` BYTES METADATA", "'sink.flush-interval'='1 s'");
    declare("hasty", "id BIGINT", "'sink.flush-interval'='0 s'");
    declare("exact", "id BIGINT", "'sink.delivery-guarantee'='exactly-once'");
    LocalFlink.run(tables, "CREATE TABLE endless (id BIGINT) WITH ('connector'='datagen')");

    Map.of(
            "partial VALUES (1)", "leaves out its column id BIGINT NOT NULL",
            "prefixed VALUES (1)", "'sink.transactional-id-prefix' is not needed",
            "keyed VALUES (1, x'01')", "Invalid metadata key 'key'",
            "hasty VALUES (1)", "'sink.flush-interval'",
            "exact SELECT id FROM endless", "checkpoints are off",
            "plain SELECT id, COUNT(*) FROM endless GROUP BY id", "consuming update changes")
        .forEach(
            (insert, message) ->
                assertThatThrownBy(() -> tables.executeSql("INSERT INTO " + insert))
                    .hasStackTraceContaining(message));
  }

  private void declare(String table, String columns, String options) {
    LocalFlink.run(
        tables,
        "CREATE TABLE %s (%s) WITH ('connector'='lakestream', 'warehouse'='%s', 'stream'='s', %s)"
            .formatted(table, columns, warehouse, options));
  }

  private List<StreamRecord> records() {
    return catalog.log(STREAM, 0).read(0, 100);
  }

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
