package dev.lakestream.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import scala.jdk.javaapi.CollectionConverters;

/** The one Spark session that all tests share, and its warehouse, as catalog {@code lake}. */
final class Lake {
  static final Path FOLDER = newFolder();
  static final Map<String, String> OPTIONS = Map.of("warehouse", FOLDER.toString());
  static final String SECRET = "hunter2";
  static final StreamCatalog STREAMS = Lakestream.open(OPTIONS);
  static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2,2]")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.ui.enabled", false)
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.adaptive.enabled", false)
          .config("spark.sql.session.timeZone", "Asia/Kathmandu")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.warehouse.dir", newFolder().toString())
          .config("spark.sql.catalog.lake", LakestreamCatalog.class.getName())
          .config("spark.sql.catalog.lake.warehouse", FOLDER.toString())
          .config("spark.sql.catalog.lake.iceberg.passphrase", SECRET)
          .getOrCreate();

  private Lake() {}

  /** Each row as its values with commas between. */
  static List<String> sql(String statement) {
    return text(SPARK.sql(statement));
  }

  static List<String> text(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.mkString(",")).toList();
  }

  static DataFrameReader raw() {
    return SPARK.read().format("lakestream").options(OPTIONS);
  }

  /** Reads {@code "a=1 b=2"}. */
  static Map<String, String> options(String pairs) {
    return Arrays.stream(pairs.split(" +"))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  /** The sum of a metric over the scans of a query that has run. */
  static long metric(Dataset<Row> query, String name) {
    return CollectionConverters.asJava(query.queryExecution().executedPlan().collectLeaves())
        .stream()
        .filter(BatchScanExec.class::isInstance)
        .mapToLong(scan -> scan.longMetric(name).value())
        .sum();
  }

  static BatchScanExec scanOf(Dataset<Row> query) {
    return (BatchScanExec) query.queryExecution().executedPlan().collectLeaves().head();
  }

  static void assertRefused(String statement, String... phrases) {
    assertThatThrownBy(() -> sql(statement), statement).hasMessageContainingAll(phrases);
  }

  static void create(String stream, String columns, int partitions) {
    STREAMS.createStream(StreamId.parse(stream), columns, Map.of("partitions", "" + partitions));
  }

  static Message message(String value) {
    return Message.of(value.getBytes(UTF_8));
  }

  static void write(String stream, Message... messages) {
    try (StreamWriter writer = STREAMS.openWriter(StreamId.parse(stream))) {
      var acknowledged = Arrays.stream(messages).map(writer::write).toList();
      writer.flush();
      acknowledged.forEach(CompletableFuture::join);
    }
  }

  /** Writes {"id":n} for each n in [from, until), in one WAL object. */
  static void writeIds(String stream, int partition, int from, int until) {
    write(
        stream,
        IntStream.range(from, until)
            .mapToObj(id -> message("{\"id\":" + id + "}").withPartition(partition))
            .toArray(Message[]::new));
  }

  /** Uses up offsets with no record, as an append that comes after its deadline does. */
  static void leaveGap(String stream, int partition, int offsets) {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(OPTIONS))) {
      LogRef log = warehouse.streams().load(StreamId.parse(stream)).log(partition);
      new LogIndex(warehouse.storage(), log)
          .append(new WalSection("late", true, 1, List.of(offsets), 0, 1, 0, 1, 0, 0), 0, 0);
    }
  }

  static void trim(String stream, int partition, long firstOffsetKept) {
    compact(stream);
    STREAMS.log(StreamId.parse(stream), partition).trim(firstOffsetKept);
  }

  static void compact(String stream) {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(OPTIONS))) {
      warehouse.materializer().compactAll(warehouse.streams().load(StreamId.parse(stream)));
    }
  }

  // Under the build's folder: the session outlives every test, so none can clean up after it.
  private static Path newFolder() {
    try {
      return Files.createTempDirectory(Path.of("target").toAbsolutePath(), "warehouse");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
