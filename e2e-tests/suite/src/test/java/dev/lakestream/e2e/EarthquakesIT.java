package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.RestCatalogServer;
import dev.lakestream.testing.servers.S3Server;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real data through the launcher, as every reader sees it before, during and after compaction. */
class EarthquakesIT {
  // Streams of the same records, one in each state, so that one start of an engine reads them all.
  private static final String BEFORE = "usgs.fresh";
  private static final String DURING = "usgs.halfway";
  private static final String AFTER = "usgs.quakes";
  // The file's own lines, written as bytes to a stream with the same columns.
  private static final String VERBATIM = "usgs.verbatim";

  @TempDir Path folder;

  @Test
  void onTheEmbeddedStores() throws Exception {
    check(Map.of("warehouse", folder.resolve("lake").toString()));
  }

  @Test
  void onS3AndOxiaWithARestCatalog() throws Exception {
    Earthquakes.file();
    S3Server s3 = S3Server.shared();
    String root = s3.newWarehouse();
    try (OxiaServer oxia = OxiaServer.start();
        RestCatalogServer rest = RestCatalogServer.start(root, s3.options())) {
      Map<String, String> options =
          new HashMap<>(Map.of("warehouse", root, "metadata", oxia.address()));
      options.putAll(s3.options());
      options.putAll(rest.options());
      check(options);
    }
  }

  private void check(Map<String, String> options) throws Exception {
    Launcher launcher = new Launcher(folder, options);
    String withOptions =
        options.entrySet().stream()
            .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
            .collect(Collectors.joining(", "));
    String rawTable =
        "CREATE TEMPORARY TABLE verbatim_bytes (line BYTES) WITH ('connector' = 'lakestream', 'format' = 'raw', 'stream' = '%s', %s);%n"
            .formatted(VERBATIM, withOptions);

    launcher.sql("flink", rawTable + load()).succeeded();
    long halfway = compactHalf(options, DURING);
    compactHalf(options, AFTER);
    assertThat(
            launcher
                .run("materialize", "--once", "--streams", AFTER + "|" + VERBATIM)
                .succeeded()
                .err())
        .contains(AFTER, VERBATIM);

    List<String> streams = List.of("lake." + BEFORE, "lake." + DURING, "lake." + AFTER);
    List<JsonNode> flink =
        launcher
            .sql("flink", rawTable + queries(streams) + "SELECT line FROM verbatim_bytes;")
            .rows();
    streams.forEach(stream -> Earthquakes.assertFacts(stream, flink));
    assertThat(
            column(flink, "line").stream()
                .map(line -> new String(Base64.getDecoder().decode(line), UTF_8))
                .toList())
        .isEqualTo(Earthquakes.lines());

    List<String> tables = List.of("iceberg." + AFTER, "iceberg." + VERBATIM);
    String contents =
        """
        SELECT count(*) AS table_rows FROM iceberg.%s;
        SELECT count(*) AS table_rows FROM iceberg.%s;
        SELECT file_path FROM iceberg.%s.files;
        """
            .formatted(BEFORE, DURING, AFTER);
    List<JsonNode> spark =
        launcher.sql("spark", queries(streams) + queries(tables) + contents).rows();
    streams.forEach(stream -> Earthquakes.assertFacts(stream, spark));
    tables.forEach(table -> Earthquakes.assertFacts(table, spark));
    assertThat(column(spark, "table_rows")).containsExactly("0", Long.toString(halfway));
    assertThat(column(spark, "file_path"))
        .containsExactlyInAnyOrderElementsOf(indexedFiles(options));

    Earthquakes.assertFacts(AFTER, readWithPyIceberg(options));
  }

  private static String queries(List<String> sources) {
    return sources.stream().map(Earthquakes::queries).collect(Collectors.joining());
  }

  /** Two writes give each partition two WAL sections. */
  private static String load() {
    return """
        CREATE DATABASE usgs;
        CREATE TABLE usgs.fresh (COLUMNS) WITH (OPTIONS);
        CREATE TABLE usgs.halfway (COLUMNS) WITH (OPTIONS);
        CREATE TABLE usgs.quakes (COLUMNS) WITH (OPTIONS);
        CREATE TABLE usgs.verbatim (COLUMNS) WITH ('partitions' = '1');
        CREATE TEMPORARY TABLE feed (COLUMNS)
          WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = 'FILE');
        CREATE TEMPORARY TABLE feed_lines (line BYTES)
          WITH ('connector' = 'filesystem', 'format' = 'raw', 'path' = 'FILE');

        EXECUTE STATEMENT SET BEGIN
          INSERT INTO usgs.fresh SELECT * FROM feed f WHERE f.`properties`.mag < 1;
          INSERT INTO usgs.halfway SELECT * FROM feed f WHERE f.`properties`.mag < 1;
          INSERT INTO usgs.quakes SELECT * FROM feed f WHERE f.`properties`.mag < 1;
        END;
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO usgs.fresh SELECT * FROM feed f WHERE f.`properties`.mag >= 1;
          INSERT INTO usgs.halfway SELECT * FROM feed f WHERE f.`properties`.mag >= 1;
          INSERT INTO usgs.quakes SELECT * FROM feed f WHERE f.`properties`.mag >= 1;
          INSERT INTO verbatim_bytes SELECT line FROM feed_lines;
        END;
        """
        .replace("COLUMNS", Earthquakes.COLUMNS)
        .replace(
            "OPTIONS", "'partitions' = '4', 'key.fields' = 'id', 'table.target-file-size' = '1 KB'")
        .replace("FILE", Earthquakes.file().toString());
  }

  /**
   * Stops a compaction midway: each partition then has Parquet and WAL. Returns the rows compacted.
   */
  private static long compactHalf(Map<String, String> options, String name) {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options))) {
      StreamDescriptor stream = warehouse.streams().load(StreamId.parse(name));
      List<CompactedRange> ranges =
          new CompactionPlanner(warehouse.storage())
              .planAll(stream).stream()
                  .filter(task -> task.from() == 0)
                  .flatMap(
                      task ->
                          Compactor.run(warehouse.storage(), stream, task, () -> false).stream())
                  .toList();
      warehouse.materializer().commit(stream, ranges);
      long rows = ranges.stream().mapToLong(CompactedRange::rowCount).sum();
      assertThat(rows).isStrictlyBetween(0L, (long) Earthquakes.COUNT);
      return rows;
    }
  }

  private static List<String> indexedFiles(Map<String, String> options) {
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options))) {
      return warehouse.streams().load(StreamId.parse(AFTER)).logs().stream()
          .flatMap(log -> new LogIndex(warehouse.storage(), log).records(0, LogIndex.UNBOUNDED))
          .map(record -> warehouse.storage().objects().uri(record.location()))
          .toList();
    }
  }

  private List<JsonNode> readWithPyIceberg(Map<String, String> options) throws Exception {
    Path python = Programs.require("pyiceberg").resolve("bin/python");
    Path script = Command.PROJECT.resolve("e2e-tests/suite/src/test/python/earthquake_facts.py");
    String catalog =
        new ObjectMapper().writeValueAsString(WarehouseConfig.of(options).icebergProperties());
    return new Command(
            folder,
            Map.of("AWS_EC2_METADATA_DISABLED", "true"),
            List.of(python.toString(), script.toString(), catalog, AFTER))
        .await()
        .rows();
  }

  private static List<String> column(List<JsonNode> rows, String name) {
    return rows.stream().filter(row -> row.has(name)).map(row -> row.get(name).asText()).toList();
  }
}
