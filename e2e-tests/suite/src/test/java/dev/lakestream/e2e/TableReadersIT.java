package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other people's readers, on the tables of a stream that has evolved, merged and expired. */
class TableReadersIT {
  private static final String COLUMNS =
      """
      id INT, customer STRING, amount DECIMAL(9,2), weight FLOAT, placed_at TIMESTAMP_LTZ(6),
      local_at TIMESTAMP(6), due DATE, note STRING, address ROW<city STRING, zip INT>,
      items ARRAY<ROW<sku STRING NOT NULL, quantity INT>>, boxes MAP<STRING, ROW<depth SMALLINT>>""";
  private static final int EXPIRED = 1;
  private static final int FIRST_EVOLVED = 11;
  private static final int LAST = 12;

  /**
   * True of every row, but of the first file's only by the microseconds that statistics cut off.
   */
  private static final String CONDITION =
      "placed_at > '2026-01-31T10:00:02.123001Z' AND local_at > '2026-01-31T11:00:02.123001' AND amount >= 2.25 AND buyer >= 'Zoë'";

  @TempDir Path folder;
  private TestWarehouse warehouse;
  private StreamDescriptor stream;
  private final List<List<String>> written = List.of(new ArrayList<>(), new ArrayList<>());

  @Test
  void eachReturnsTheStreamsRowsAndNoVacuumHarmsTheStream() throws Exception {
    Path deltaRs = Programs.require("deltalake");
    Path pyIceberg = Programs.require("pyiceberg");
    Path lake = folder.resolve("warehouse");
    Warehouse.open(WarehouseConfig.of(Map.of("warehouse", lake.toString()))).close();
    try (TestWarehouse opened = new TestWarehouse(lake)) {
      warehouse = opened;
      fillStream();
      String table = lake.resolve(stream.folder()).toString();
      List<Object> expected =
          IntStream.rangeClosed(EXPIRED + 1, LAST).mapToObj(id -> row(id)).toList();

      List<JsonNode> spark =
          new Launcher(folder, Map.of())
              .sql(
                  "spark",
                  """
                  SET spark.databricks.delta.retentionDurationCheck.enabled = false;
                  VACUUM delta.`TABLE` LITE RETAIN 0 HOURS;
                  VACUUM delta.`TABLE` RETAIN 0 HOURS;
                  SELECT 'delta' AS _source, * FROM delta.default.orders WHERE CONDITION;
                  SELECT 'stream' AS _source, * FROM lake.default.orders WHERE id > 1;
                  SELECT 'dead' AS _source, string(_stream_raw) AS value FROM delta.`TABLE-dlt`;
                  """
                      .replace("TABLE", table)
                      .replace("CONDITION", CONDITION))
              .rows();
      assertThat(from("stream", spark)).containsExactlyInAnyOrderElementsOf(expected);
      assertThat(from("delta", spark)).containsExactlyInAnyOrderElementsOf(expected);
      assertThat(from("dead", spark)).containsExactly(Map.of("value", "no JSON"));
      assertThat(python(deltaRs, "vacuumed-delta", table, CONDITION))
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(python(pyIceberg, "iceberg", lake + "/iceberg.db", "default.orders"))
          .containsExactlyInAnyOrderElementsOf(expected);

      compact(0, order(LAST + 1));
      assertThat(warehouse.sound().tables().open(stream))
          .allMatch(t -> t.foreignCommit().isEmpty());
      assertThat(List.of(warehouse.values(stream, 0), warehouse.values(stream, 1)))
          .isEqualTo(written);
    }
  }

  /**
   * The tables end with a file of the first schema, a merged file of both, and one of the second.
   * The stream has one more, which has left the tables.
   */
  private void fillStream() {
    // Whatever has a time is then older than VACUUM's cut-off.
    warehouse.clock.advance(Duration.ofDays(-3));
    stream =
        warehouse.create(
            "orders",
            COLUMNS,
            "partitions",
            "2",
            "table.formats",
            "iceberg,delta",
            "table.retention",
            "1 d");
    compact(0, order(EXPIRED));
    warehouse.clock.advance(Duration.ofDays(2));
    compact(0, order(2), "no JSON");
    for (int id = 3; id < FIRST_EVOLVED; id++) {
      compact(1, order(id));
    }
    stream =
        warehouse
            .sound()
            .streams()
            .alter(stream.id(), TableReadersIT::evolve, settings -> settings);
    compact(1, order(FIRST_EVOLVED));
    Materializer materializer = warehouse.sound().materializer();
    materializer.mergeAll(stream);
    assertThat(warehouse.indexRecords(stream, 1)).hasSize(1);
    compact(0, order(LAST));
    materializer.applyRetention(stream);
  }

  private static ColumnEdits evolve(ColumnEdits columns) {
    return columns
        .rename(List.of("customer"), "buyer")
        .rename(List.of("address", "city"), "town")
        .rename(List.of("items", "element", "sku"), "code")
        .retype(List.of("id"), ColumnType.BIGINT)
        .retype(List.of("amount"), ColumnType.decimal(30, 2))
        .retype(List.of("weight"), ColumnType.of(ColumnType.Kind.DOUBLE))
        .retype(List.of("items", "element", "quantity"), ColumnType.BIGINT)
        .retype(List.of("boxes", "value", "depth"), ColumnType.BIGINT)
        .drop(List.of("note"))
        .add(List.of(), Column.of("note", ColumnType.STRING, true));
  }

  private void compact(int partition, String... values) {
    warehouse.write(stream, partition, values);
    written.get(partition).addAll(List.of(values));
    warehouse.sound().materializer().compactAll(stream);
  }

  /** The record, with the names of the time when it is written. */
  private static String order(int id) {
    String order =
        """
        {"id":%1$d,"customer":"Zoë %1$d","amount":%1$d.25,"weight":0.5,"note":"fragile",
         "placed_at":"2026-01-31T10:00:%1$02d.123456Z","local_at":"2026-01-31T11:00:%1$02d.123456",
         "due":"2026-02-%1$02d","address":{"city":"Oslo","zip":null},
         "items":[{"sku":"tea","quantity":%1$d},null],"boxes":{"small":{"depth":-%1$d}}}"""
            .formatted(id);
    return id < FIRST_EVOLVED ? order : renamed(order);
  }

  private static String renamed(String order) {
    return order.replace("customer", "buyer").replace("city", "town").replace("sku", "code");
  }

  /** The note of an old record went with its column, although a new one has the same name. */
  private static Object row(int id) {
    String order = order(id);
    return plain(
        Command.json(id < FIRST_EVOLVED ? renamed(order).replace("\"fragile\"", "null") : order));
  }

  private List<Object> python(Path environment, String... arguments)
      throws IOException, InterruptedException {
    Path script = Command.PROJECT.resolve("e2e-tests/suite/src/test/python/table_rows.py");
    List<String> command = new ArrayList<>(List.of(environment + "/bin/python", script.toString()));
    command.addAll(List.of(arguments));
    return new Command(folder, Map.of(), command)
        .await().rows().stream().map(TableReadersIT::plain).toList();
  }

  private static List<Object> from(String source, List<JsonNode> rows) {
    return rows.stream()
        .filter(row -> row.path("_source").asText().equals(source))
        .map(TableReadersIT::plain)
        .toList();
  }

  /** The user's columns, with each value as text. */
  private static Object plain(JsonNode value) {
    if (value.isObject()) {
      Map<String, Object> fields = new TreeMap<>();
      value.forEachEntry((name, field) -> fields.put(name, plain(field)));
      fields.keySet().removeIf(name -> name.startsWith("_"));
      return fields;
    }
    return value.isArray()
        ? value.valueStream().map(TableReadersIT::plain).toList()
        : value.asText();
  }
}
