package dev.lakestream.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a new user does first. */
class LauncherIT {
  @TempDir Path folder;

  private Launcher launcher() {
    return new Launcher(folder, Map.of());
  }

  @Test
  void theExampleLoadsAJsonLinesFile() throws Exception {
    List<JsonNode> rows =
        new Launcher(Command.PROJECT, Map.of("warehouse", folder.toString()))
            .run("flink-sql", "examples/sql/load-json-lines.sql", "--output", "json")
            .rows();
    int lines = Files.readAllLines(Command.PROJECT.resolve("examples/sql/orders.jsonl")).size();
    assertThat(rows).containsExactly(Command.json("{\"records\":" + lines + "}"));
  }

  @Test
  void theReadmesScriptsRun() throws Exception {
    List<String> scripts =
        Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Command.PROJECT.resolve("README.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(launcher().sql("flink", scripts.get(0)).rows()).isEmpty();
    launcher().run("materialize", "--once").succeeded();
    assertThat(launcher().sql("spark", scripts.get(1)).succeeded().out().lines())
        .containsExactly("{\"total\":30.00}", "{\"total\":30.00}");
  }

  @Test
  void verifyPassesASoundWarehouseAndFailsADamagedOne() throws Exception {
    Path warehouse = folder.resolve("warehouse");
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse.toString()))) {
      StreamId stream = StreamId.parse("orders");
      catalog.createStream(stream, "id INT", Map.of("table.formats", "none"));
      try (StreamWriter writer = catalog.openWriter(stream)) {
        writer.write(Message.of(new byte[0], "{}".getBytes(UTF_8))).get();
      }
    }
    assertThat(launcher().run("verify").succeeded().out()).isEmpty();

    Files.move(warehouse.resolve("wal"), folder.resolve("lost"));
    Command.Outcome damaged =
        launcher().run("verify", "--quick", "--streams", "ord.*", "--output", "json");
    assertThat(damaged.failure()).contains("missing-object in stream default.orders, partition");
    assertThat(Command.json(damaged.out()).get("repair_call").asText()).contains("discard_damaged");
  }

  @Test
  void aFailureEndsWithItsCause() throws Exception {
    assertThat(
            launcher().sql("flink", "CREATE TABLE t (id INT) WITH ('partition' = '2')").failure())
        .contains("'partition'", "line 1");
    assertThat(launcher().sql("spark", "SELECT 1;\nSELECT * FROM missing").failure())
        .contains("missing", "line 2");
    assertThat(launcher().run("materialize", "--option", "wharehouse=x").failure())
        .contains("'wharehouse'");
    assertThat(launcher().run("mirror", "--topics", "t").failure()).contains("--bootstrap-servers");
  }

  @Test
  @Timeout(300)
  void theRunningJobPicksUpANewStreamAndGoesOnPastABadRecord() throws Exception {
    try (Command job = launcher().start("materialize");
        StreamCatalog catalog =
            Lakestream.open(Map.of("warehouse", folder.resolve("warehouse").toString()))) {
      StreamId stream = StreamId.parse("orders");
      catalog.createStream(stream, "amount DECIMAL(5,2)", Map.of("table.freshness", "1 s"));
      try (StreamWriter writer = catalog.openWriter(stream)) {
        for (String amount : List.of("1.5", "1.005", "2")) {
          CompletableFuture<Position> unused =
              writer.write(
                  Message.of(new byte[0], ("{\"amount\":" + amount + "}").getBytes(UTF_8)));
        }
      }
      while (!job.errorsSoFar().contains("dead letter")) {
        assertThat(job.isRunning()).as(job.errorsSoFar()).isTrue();
        Thread.sleep(200);
      }
      List<JsonNode> rows =
          launcher()
              .sql(
                  "spark",
                  "SELECT sum(amount) AS total FROM iceberg.default.orders; SELECT _stream_offset, reason FROM iceberg.default.orders_dlt")
              .rows();
      assertThat(rows).hasSize(2);
      assertThat(rows.get(0).get("total").decimalValue()).isEqualByComparingTo("3.5");
      assertThat(rows.get(1).get("_stream_offset").asInt()).isOne();
      assertThat(rows.get(1).get("reason").asText()).contains("amount", "1.005");
    }
  }
}
