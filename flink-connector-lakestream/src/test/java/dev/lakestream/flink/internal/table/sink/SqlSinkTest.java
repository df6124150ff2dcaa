package dev.lakestream.flink.internal.table.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.LocalFlink;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new warehouse, and a session whose rows keep their order. */
@Timeout(180)
abstract class SqlSinkTest {
  @TempDir Path warehouse;
  StreamCatalog catalog;
  TableEnvironment tables =
      LocalFlink.tables(LocalFlink.streaming().set(CoreOptions.DEFAULT_PARALLELISM, 1));

  @BeforeEach
  void open() {
    catalog = Lakestream.open(Map.of("warehouse", warehouse.toString()));
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  void createRaw(String stream) {
    catalog.createStream(
        StreamId.parse(stream), "payload BYTES", Map.of("format", "raw", "partitions", "1"));
  }

  /** The options must name the streams. */
  void declareOver(String table, String columns, String options) {
    LocalFlink.run(
        tables,
        "CREATE TABLE %s (%s) WITH ('connector'='lakestream', 'warehouse'='%s', %s)"
            .formatted(table, columns, warehouse, options));
  }

  /** Runs one job. Each string is what follows INSERT INTO. */
  void runTogether(String... inserts) throws Exception {
    StatementSet statements = tables.createStatementSet();
    Stream.of(inserts).forEach(insert -> statements.addInsertSql("INSERT INTO " + insert));
    statements.execute().await();
  }

  List<StreamRecord> records(String stream, int partition) {
    return catalog.log(StreamId.parse(stream), partition).read(0, 1000);
  }

  /** The key and value of each record of the first partition. */
  List<String> lines(String stream) {
    return records(stream, 0).stream()
        .map(record -> text(record.key()) + " " + text(record.value()))
        .toList();
  }

  static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
