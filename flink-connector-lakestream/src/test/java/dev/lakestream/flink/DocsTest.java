package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.lines;
import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.flink.internal.table.KafkaProperties;
import dev.lakestream.flink.internal.table.TableOptions;
import dev.lakestream.flink.internal.table.sink.SinkOptions;
import dev.lakestream.flink.internal.table.source.SourceOptions;
import dev.lakestream.testing.OptionTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of the manual's Flink pages, and holds their option tables to the code. */
@Timeout(600)
class DocsTest {
  private static final Path DOCS = Path.of(System.getProperty("project.root"), "docs");
  private static final Path SQL = DOCS.resolve("flink.md");
  private static final Path DATASTREAM = DOCS.resolve("flink-datastream.md");
  private static final Path FROM_KAFKA = DOCS.resolve("from-kafka.md");
  // A statement, then the rows that it gives as comments.
  private static final Pattern EXAMPLE = Pattern.compile("(?m)^([A-Z][^;]*);\n((?:-- .*\n)*)");

  @Test
  void theSqlExamplesGiveWhatThePageSays(@TempDir Path folder) throws IOException {
    String script = String.join("", blocks(SQL, "sql")).replace("/data/lake", folder.toString());
    assertThat(script).isNotBlank();
    assertThat(EXAMPLE.matcher(script).replaceAll("")).isBlank();
    TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());
    for (MatchResult example : EXAMPLE.matcher(script).results().toList()) {
      String statement = example.group(1);
      if (statement.startsWith("SELECT")) {
        assertThat(rows(tables, statement).stream().map(DocsTest::asComment).collect(joining()))
            .as(statement)
            .isEqualTo(example.group(2));
      } else {
        run(tables, statement);
      }
    }
  }

  @Test
  void theDataStreamExampleSortsItsRecords(@TempDir Path folder) throws Exception {
    TableEnvironment tables = LocalFlink.lake(LocalFlink.batch(), folder);
    run(
        tables,
        "CREATE DATABASE app",
        "CREATE TABLE app.logs (line STRING) WITH ('format' = 'raw')",
        "CREATE TABLE app.errors LIKE app.logs",
        "CREATE TABLE app.others LIKE app.logs",
        "INSERT INTO app.logs VALUES ('ERROR full'), ('INFO done')");
    String warehouse = folder.toString();
    StreamExecutionEnvironment env = LocalFlink.environment(LocalFlink.streaming());

    LakestreamSource<String> source =
        LakestreamSource.<String>builder()
            .setWarehouse(warehouse)
            .setStreams("app.logs")
            .setStartingOffsets(OffsetsInitializer.cursor("sorter"))
            .setBounded(OffsetsInitializer.latest())
            .setCursor("sorter")
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    LakestreamSink<String> sink =
        LakestreamSink.<String>builder()
            .setWarehouse(warehouse)
            .setStreamSelector(line -> line.startsWith("ERROR") ? "app.errors" : "app.others")
            .setValueSerializationSchema(new SimpleStringSchema())
            .build();
    env.enableCheckpointing(1_000);
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "logs")
        .uid("logs")
        .sinkTo(sink)
        .uid("sorted");
    env.execute();

    assertThat(lines(tables, "SELECT * FROM app.errors, app.others"))
        .containsExactly("+I[ERROR full, INFO done]");
  }

  @Test
  void theJavaExampleIsTheOneThatRuns() throws IOException {
    assertThat(Path.of("src/test/java/dev/lakestream/flink/DocsTest.java"))
        .content()
        .containsIgnoringWhitespaces(blocks(DATASTREAM, "java").toArray(String[]::new));
  }

  @Test
  void optionTablesAreCurrent() throws IOException {
    checkTable(SQL, "flink-subject", TableOptions.SUBJECT);
    checkTable(SQL, "flink-formats", TableOptions.FORMATS);
    // Flink's own options come with Flink's descriptions, so the page has its own for them.
    Map<Boolean, List<ConfigOption<?>>> byFlinksOwn =
        SourceOptions.ALL.stream()
            .collect(partitioningBy(option -> option.key().startsWith("scan.watermark.")));
    checkTable(SQL, "flink-source", byFlinksOwn.get(false));
    byFlinksOwn
        .get(true)
        .forEach(option -> assertThat(SQL).content().contains("`" + option.key() + "`"));
    checkTable(SQL, "flink-sink", SinkOptions.ALL);
    checkTable(FROM_KAFKA, "flink-kafka", KafkaProperties.ACCEPTED);
  }

  @Test
  void theRefusedPropertiesHaveTheAdviceOfTheirErrors() throws IOException {
    assertThat(FROM_KAFKA)
        .content()
        .contains(
            KafkaProperties.ADVICE.stream()
                .map(
                    advice ->
                        "| `%s` | %s |\n"
                            .formatted(
                                String.join("`, `", advice.properties()),
                                advice.instead().replaceAll("'([^' ]+)'", "`$1`")))
                .collect(joining("", "| Property | Advice |\n|---|---|\n", "\n")));
  }

  private static void checkTable(Path page, String name, List<ConfigOption<?>> options)
      throws IOException {
    OptionTable.check(page, name, options.stream().map(DocsTest::asRow).toList());
  }

  private static OptionTable.Row asRow(ConfigOption<?> option) {
    Object value = option.hasDefaultValue() ? option.defaultValue() : "";
    return new OptionTable.Row(
        option.key(),
        value instanceof Duration time ? TimeUtils.formatWithHighestUnit(time) : value.toString(),
        new HtmlFormatter().format(option.description()).replace("&lt;", "<").replace("&gt;", ">"));
  }

  private static String asComment(Row row) {
    return IntStream.range(0, row.getArity())
        .mapToObj(position -> String.valueOf(row.getField(position)))
        .collect(joining(",", "-- ", "\n"));
  }

  private static List<String> blocks(Path page, String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(page))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
