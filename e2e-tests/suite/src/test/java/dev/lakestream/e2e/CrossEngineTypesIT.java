package dev.lakestream.e2e;

import static dev.lakestream.programs.Exchange.STREAMS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.write.KeyPartitioner;
import dev.lakestream.programs.Exchange;
import dev.lakestream.testing.JavaProcess;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each engine creates a stream of every type, both write random rows to both, and all readers must
 * give those rows back. The two JVMs and their sessions are in four time zones. {@code -Dseed}
 * picks other columns and rows.
 */
class CrossEngineTypesIT {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROWS = 150;
  private static final List<String> ENGINES = List.of("flink", "spark");
  private static final String SCALARS =
      "bo BOOLEAN, ti TINYINT, sm SMALLINT, i INT, bi BIGINT, fl FLOAT, db DOUBLE, d9 DECIMAL(9,2), d18 DECIMAL(18,18), d38 DECIMAL(38,10), da DATE, tm TIME(3), t3 TIMESTAMP(3), t6 TIMESTAMP(6), l0 TIMESTAMP_LTZ(0), l6 TIMESTAMP_LTZ(6), st STRING, bs BYTES";

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final List<Command> programs = new ArrayList<>();

  /** By stream, each row once for each engine that writes it. */
  private final Map<String, List<String>> written = new HashMap<>();

  @Test
  @Timeout(900)
  void everyReaderGivesWhatEitherEngineWrote() throws Exception {
    try (TestWarehouse warehouse =
        new TestWarehouse(Files.createDirectory(folder.resolve("lake")))) {
      start("flink", "FlinkValues", "Asia/Kathmandu");
      start("spark", "SparkValues", "Pacific/Chatham");
      give("flink-columns", sql(columns(), false));
      give("spark-columns", sql(columns(), true));
      awaitBoth("-created");
      for (String name : STREAMS) {
        giveRows(warehouse.sound().streams().load(StreamId.parse(name)));
      }
      awaitBoth("-written");
      checkEngines("wal");
      warehouse.sound().streams().listAll().forEach(warehouse.sound().materializer()::compactAll);
      checkEngines("parquet");
      for (String name : STREAMS) {
        check("Iceberg", name, readTable(warehouse, name));
        assertThat(warehouse.tableColumn(name, "_stream_raw")).containsOnlyNulls();
      }
      for (Command program : programs) {
        program.await().succeeded();
      }
    } finally {
      programs.forEach(Command::close);
    }
  }

  private List<Column> columns() {
    List<Column> columns =
        new ArrayList<>(
            ColumnParser.parse(
                "id BIGINT NOT NULL, %s, deep ARRAY<MAP<STRING, ROW<%s>>>"
                    .formatted(SCALARS, SCALARS)));
    for (Column scalar : ColumnParser.parse(SCALARS)) {
      columns.add(Column.of(scalar.name() + "_list", ColumnType.array(scalar.type(), true), true));
      columns.add(
          Column.of(
              scalar.name() + "_map", ColumnType.map(scalar.type(), scalar.type(), true), true));
    }
    for (int i = 0; i < 4; i++) {
      columns.add(Column.of("random" + i, ColumnType.row(RandomRows.columns(random)), true));
    }
    return columns;
  }

  private static String sql(List<Column> columns, boolean spark) {
    return columns.stream()
        .map(
            column ->
                "`"
                    + column.name().replace("`", "``")
                    + "` "
                    + sql(column.type(), spark)
                    + (column.name().equals("id") ? " NOT NULL" : ""))
        .collect(Collectors.joining(", "));
  }

  private static String sql(ColumnType type, boolean spark) {
    List<Column> parts = type.children();
    return switch (type.kind()) {
      case ROW -> (spark ? "STRUCT<" : "ROW<") + sql(parts, spark) + ">";
      case ARRAY -> "ARRAY<" + sql(parts.get(0).type(), spark) + ">";
      case MAP ->
          "MAP<" + sql(parts.get(0).type(), spark) + ", " + sql(parts.get(1).type(), spark) + ">";
      case TIME -> spark ? "BIGINT" : type.toString();
      case TIMESTAMP -> spark ? "TIMESTAMP_NTZ" : type.toString();
      case TIMESTAMP_LTZ -> spark ? "TIMESTAMP" : type.toString();
      case BYTES -> spark ? "BINARY" : type.toString();
      default -> type.toString();
    };
  }

  private void giveRows(StreamDescriptor stream) throws IOException {
    for (String engine : ENGINES) {
      List<List<Object>> rows = PlainRows.random(stream.schema().columns(), ROWS, random);
      give(engine + "-rows-" + stream.id().name(), rows);
      for (List<Object> row : rows) {
        // Both engines write each id, and it must land where Kafka's producer would put its key.
        byte[] key = ("{\"id\":" + row.get(0) + "}").getBytes(UTF_8);
        row.add(KeyPartitioner.partition(key, key.length, stream.partitionCount()));
        written
            .computeIfAbsent(stream.id().name(), name -> new ArrayList<>())
            .add(PlainRows.describe(row));
      }
    }
  }

  private void checkEngines(String stage) throws Exception {
    give(stage, true);
    for (String engine : ENGINES) {
      for (String stream : STREAMS) {
        check(engine + " on " + stage, stream, (List<?>) take(engine + "-" + stage + "-" + stream));
      }
    }
  }

  private void check(String reader, String stream, List<?> rows) {
    List<String> expected = written.get(stream).stream().sorted().toList();
    List<String> actual = rows.stream().map(PlainRows::describe).sorted().toList();
    assertThat(actual.size()).as("rows of %s from %s", stream, reader).isEqualTo(2 * ROWS);
    for (int row = 0; row < expected.size(); row++) {
      assertThat(actual.get(row))
          .as("%s from %s, seed %d", stream, reader, SEED)
          .isEqualTo(expected.get(row));
    }
  }

  /** The user's columns and the partition, which follows them. */
  private static List<?> readTable(TestWarehouse warehouse, String name) throws IOException {
    List<Object> rows = new ArrayList<>();
    try (var records = IcebergGenerics.read(warehouse.table(name)).build()) {
      for (var record : records) {
        int count = record.size() - StreamColumns.ALL.size() + 1;
        rows.add(IntStream.range(0, count).mapToObj(i -> record.get(i)).toList());
      }
    }
    return rows;
  }

  private void start(String engine, String program, String zone) throws IOException {
    List<Path> jars = new ArrayList<>(Jars.ofRunner(engine));
    jars.add(Jars.programs());
    List<String> java = new ArrayList<>(List.of(Jars.jdk("java"), "-Xmx1g"));
    java.addAll(JavaProcess.TUNING);
    java.addAll(List.of(System.getProperty("engine.jvm.args").split(" ")));
    java.addAll(
        List.of(
            "-Duser.timezone=" + zone,
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            Jars.classPath(jars),
            "dev.lakestream.programs." + program));
    programs.add(new Command(folder, Map.of("SPARK_LOCAL_IP", "127.0.0.1"), java));
  }

  private void awaitBoth(String step) throws Exception {
    for (String engine : ENGINES) {
      take(engine + step);
    }
  }

  private void give(String name, Object value) throws IOException {
    new Exchange(folder).give(name, value);
  }

  private Object take(String name) throws Exception {
    while (!Files.exists(folder.resolve(name))) {
      for (Command program : programs) {
        if (!program.isRunning()) {
          program.await().succeeded();
        }
      }
      Thread.sleep(50);
    }
    return new Exchange(folder).take(name);
  }
}
