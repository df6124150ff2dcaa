package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamCopies;
import dev.lakestream.internal.compact.CopyReports;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.targets.TargetServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Copies, as users run them and as each target's own client reads them. */
class CopiesIT {
  private static final int KILLS = Integer.getInteger("copies.kills", 4);
  private static final int KEYS = 300;
  private static final StreamId STREAM = StreamId.parse("killed.orders");
  private static final List<String> TARGETS =
      List.of("iceberg", "delta", "clickhouse", "opensearch");

  @TempDir Path folder;
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<String> appended = new ArrayList<>();
  private final Map<Integer, String> latest = new HashMap<>();

  @Test
  void theManualsExampleRuns() throws Exception {
    String page = Files.readString(Command.PROJECT.resolve("docs/copies.md"));
    Map<String, List<String>> blocks =
        Pattern.compile("```(\\w+)\n(.*?)```", Pattern.DOTALL)
            .matcher(page)
            .results()
            .collect(
                Collectors.groupingBy(
                    block -> block.group(1),
                    Collectors.mapping(block -> block.group(2), Collectors.toList())));
    Launcher launcher = new Launcher(folder, Map.of());
    launcher.sql("flink", blocks.get("sql").get(0)).succeeded();
    launcher
        .run(
            "materialize",
            "--once",
            "--copies",
            Files.writeString(folder.resolve("copies"), blocks.get("properties").get(0)).toString())
        .succeeded();

    String archived =
        "SELECT count(*) AS n FROM delta.`"
            + folder.resolve("warehouse/copies/delta/shop/orders_archive")
            + "`;";
    assertThat(launcher.sql("spark", blocks.get("sql").get(1) + archived).succeeded().out())
        .isEqualTo(blocks.get("json").get(0) + "{\"n\":3}\n");
  }

  @Test
  void eachTargetEndsEqualToTheStreamThoughTheJobIsKilledAgainAndAgain() throws Exception {
    Path pyIceberg = Programs.require("pyiceberg");
    Path deltaRs = Programs.require("deltalake");
    TargetServer clickHouse = TargetServer.clickHouse();
    TargetServer openSearch = TargetServer.openSearch();
    List<String> connections = new ArrayList<>(clickHouse.connection("clickhouse"));
    connections.addAll(openSearch.connection("opensearch"));
    connections.add("connection.jsonl.folder=" + folder);
    List<String> job =
        List.of(
            "materialize",
            "--copies=" + Files.write(folder.resolve("copies"), connections),
            "--target-jar=" + Jars.exampleTarget());
    Path lake = folder.resolve("warehouse");
    Map<String, String> options = Map.of("warehouse", lake.toString());
    Launcher launcher = new Launcher(folder, Map.of());

    try (StreamCatalog catalog = Lakestream.open(options);
        Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options))) {
      create(catalog);
      CopyReports reports = new CopyReports(warehouse.storage(), warehouse.streams().load(STREAM));
      for (int kill = 0; kill < KILLS; kill++) {
        List<CopyReports.Report> before = TARGETS.stream().map(reports::fetch).toList();
        write(catalog, 500);
        try (Command running = launcher.start(job.toArray(String[]::new))) {
          // Until every target has got on, and then for a moment that differs each time.
          while (IntStream.range(0, TARGETS.size())
              .anyMatch(
                  n -> reports.fetch(TARGETS.get(n)).offsets().equals(before.get(n).offsets()))) {
            assertThat(running.isRunning()).as(running.errorsSoFar()).isTrue();
            Thread.sleep(50);
          }
          Thread.sleep(random.nextInt(1500));
        }
      }
      write(catalog, 100);
      List<Long> ends = Offsets.latest(warehouse.storage(), warehouse.streams().load(STREAM));
      List<CopyPolicy> copies =
          StreamCopies.fetch(warehouse.storage(), warehouse.streams().load(STREAM));
      // This one is killed too, so that no last tidying folds the deletes away before they are
      // read.
      try (Command running = launcher.start(job.toArray(String[]::new))) {
        Eventually.passes(
            () ->
                assertThat(copies)
                    .as(running.errorsSoFar())
                    .hasSize(9)
                    .allMatch(copy -> reports.fetch(copy.name()).offsets().equals(ends)));
      }
    }

    for (String suffix : List.of("", "_latest")) {
      Collection<String> expected = suffix.isEmpty() ? appended : latest.values();
      assertThat(
              python(pyIceberg, "iceberg", lake + "/iceberg.db", "killed.orders_iceberg" + suffix))
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(
              python(deltaRs, "delta", lake + "/copies/delta/killed/orders_delta" + suffix, "true"))
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(
              clickHouseClient(
                  clickHouse,
                  "killed.orders_clickhouse"
                      + suffix
                      + " FINAL"
                      + (suffix.isEmpty() ? "" : " WHERE _stream_deleted = 0")))
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(search(openSearch, "killed.orders_opensearch" + suffix))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
    assertThat(jsonLines()).containsExactlyInAnyOrderElementsOf(appended);
  }

  private static void create(StreamCatalog catalog) {
    Map<String, String> options =
        new HashMap<>(
            Map.of("key.fields", "id", "table.freshness", "1 s", "copy.jsonl.target", "jsonl"));
    for (String target : TARGETS) {
      for (String copy : List.of(target, target + "_latest")) {
        options.put("copy." + copy + ".target", target);
        options.put("copy." + copy + ".mode", copy.equals(target) ? "append" : "upsert");
        // So that each copy is in the middle of some commit when the job dies.
        options.put("copy." + copy + ".batch-size", "60");
        if (!target.equals("opensearch")) {
          options.put("copy." + copy + ".partition-by", "bucket(2, id)");
        }
      }
    }
    catalog.createNamespace(STREAM.namespace(), Map.of());
    catalog.createStream(STREAM, "id INT, change BIGINT", options);
  }

  private void write(StreamCatalog catalog, int records) {
    try (StreamWriter writer = catalog.openWriter(STREAM)) {
      for (int left = records; left > 0; left--) {
        int id = random.nextInt(KEYS);
        boolean deletes = random.nextInt(8) == 0;
        String value = "{\"id\":" + id + ",\"change\":" + appended.size() + "}";
        var unused =
            writer.write(
                Message.of(
                    ("{\"id\":" + id + "}").getBytes(UTF_8),
                    deletes ? null : value.getBytes(UTF_8)));
        String row = deletes ? "null null" : id + " " + appended.size();
        appended.add(row);
        latest.compute(id, (key, old) -> deletes ? null : row);
      }
    }
  }

  private static List<String> textOf(List<JsonNode> rows) {
    return rows.stream()
        .map(row -> row.path("id").asText("null") + " " + row.path("change").asText("null"))
        .toList();
  }

  private List<String> python(Path environment, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                environment + "/bin/python",
                Command.PROJECT
                    .resolve("e2e-tests/suite/src/test/python/table_rows.py")
                    .toString()));
    command.addAll(List.of(arguments));
    return textOf(new Command(folder, Map.of(), command).await().rows());
  }

  private List<String> clickHouseClient(TargetServer server, String from) throws Exception {
    List<String> command =
        List.of(
            TargetServer.home("clickhouse") + "/bin/clickhouse-client",
            "--host=127.0.0.1",
            "--port=" + server.nativePort(),
            "--password=" + TargetServer.PASSWORD,
            "--query=SELECT id, change FROM " + from + " FORMAT JSONEachRow");
    return textOf(new Command(folder, Map.of(), command).await().rows());
  }

  private static List<String> search(TargetServer server, String index) throws Exception {
    server.send("POST", "/" + index + "/_refresh", "");
    server.send("PUT", "/" + index + "/_settings", "{\"max_result_window\":1000000}");
    return textOf(
        Command.json(server.send("POST", "/" + index + "/_search?size=1000000", ""))
            .findValues("_source"));
  }

  private List<String> jsonLines() throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    try (Stream<Path> commits = Files.list(folder.resolve("table-killed.orders_jsonl"))) {
      for (Path commit :
          commits.filter(path -> !path.getFileName().toString().startsWith(".")).toList()) {
        Files.readAllLines(commit.resolve("rows.jsonl"))
            .forEach(line -> rows.add(Command.json(line)));
      }
    }
    return textOf(rows);
  }
}
