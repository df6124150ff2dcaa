package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.flink.internal.table.source.SourceOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of the Flink page, and holds its option tables to the code. */
class DocsTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));

  private static String page() throws IOException {
    return Files.readString(ROOT.resolve("docs/flink.md"));
  }

  private static List<String> blocks(String language) throws IOException {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(page())
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  @Test
  void theExamplesRun(@TempDir Path folder) throws Exception {
    String warehouse = folder.toString();
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    List<String> results = new ArrayList<>();
    for (String statement :
        String.join("", blocks("sql")).replace("/data/lake", warehouse).split(";\n", -1)) {
      if (statement.strip().startsWith("SELECT")) {
        results.addAll(lines(tables, statement));
      } else if (!statement.isBlank()) {
        run(tables, statement);
      }
    }
    assertThat(results).containsExactly("+I[30.00]", "+I[{\"id\":1,\"amount\":9.99}]");

    run(tables, "CREATE TABLE shop.archive LIKE shop.orders");
    StreamExecutionEnvironment env = LocalFlink.environment(LocalFlink.streaming());
    LakestreamSource<String> source =
        LakestreamSource.<String>builder()
            .setWarehouse(warehouse)
            .setStreams("shop.orders")
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setBounded(OffsetsInitializer.latest())
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    LakestreamSink<String> sink =
        LakestreamSink.<String>builder()
            .setWarehouse(warehouse)
            .setStream("shop.archive")
            .setValueSerializationSchema(new SimpleStringSchema())
            .build();
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders").sinkTo(sink).uid("archive");
    env.execute();
    assertThat(lines(tables, "SELECT SUM(amount) FROM shop.archive")).containsExactly("+I[30.00]");
  }

  @Test
  void theJavaExampleIsTheOneThatRuns() throws IOException {
    Path self =
        ROOT.resolve("flink-connector-lakestream/src/test/java/dev/lakestream/flink/DocsTest.java");
    assertThat(Files.readString(self))
        .containsIgnoringWhitespaces(blocks("java").toArray(String[]::new));
  }

  @Test
  void everyReadOptionIsListed() throws IOException {
    assertThat(page())
        .contains(
            SourceOptions.ALL.stream()
                .map(option -> "| `" + option.key() + "` |")
                .filter(cell -> !cell.contains("scan.watermark."))
                .toList());
  }
}
