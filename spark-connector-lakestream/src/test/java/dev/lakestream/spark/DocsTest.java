package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.option.Option;
import dev.lakestream.spark.internal.scan.ReadOptions;
import dev.lakestream.spark.internal.source.FormatRead;
import dev.lakestream.spark.internal.write.WriteOptions;
import dev.lakestream.testing.OptionTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of the manual's Spark page, and holds its option tables to the code. */
@Timeout(600)
class DocsTest {
  private static final Path PAGE = Path.of(System.getProperty("project.root"), "docs", "spark.md");
  // A statement, then the rows that it gives as comments.
  private static final Pattern EXAMPLE = Pattern.compile("(?m)^([A-Z].*);\n((?:-- .*\n)*)");

  @Test
  void examplesGiveWhatThePageSays(@TempDir Path checkpoints) throws Exception {
    blocks("sql").forEach(DocsTest::run);

    SparkSession spark = Lake.SPARK;
    String folder = Lake.FOLDER.toString();
    String checkpoint = checkpoints.toString();
    Dataset<Row> records =
        spark
            .read()
            .format("lakestream")
            .option("warehouse", folder)
            .option("subscribe", "shop.orders")
            .load();
    assertThat(records.count()).isEqualTo(2);

    spark
        .sql("SELECT '{\"id\":3,\"amount\":5}' AS value")
        .write()
        .format("lakestream")
        .option("warehouse", folder)
        .option("topic", "shop.orders")
        .save();

    StreamingQuery query =
        spark
            .readStream()
            .option("maxOffsetsPerTrigger", 100_000)
            .table("lake.shop.orders")
            .writeStream()
            .format("lakestream")
            .option("checkpointLocation", checkpoint)
            .trigger(Trigger.AvailableNow())
            .toTable("lake.shop.archive");
    query.awaitTermination();
    assertThat(Lake.sql("SELECT * FROM lake.shop.archive"))
        .containsExactlyInAnyOrder("1,9.99,null", "2,20.00,null", "3,5.00,null");
  }

  @Test
  void theJavaExamplesAndSettingsAreThoseThatRun() throws IOException {
    assertThat(Path.of("src/test/java/dev/lakestream/spark/DocsTest.java"))
        .content()
        .containsIgnoringWhitespaces(blocks("java").toArray(String[]::new));
    for (String setting : blocks("properties").get(0).lines().toList()) {
      assertThat(Lake.SPARK.conf().get(setting.substring(0, setting.indexOf('='))))
          .isEqualTo(setting.substring(setting.indexOf('=') + 1));
    }
  }

  @Test
  void optionTablesAreCurrent() throws IOException {
    checkTable("spark-format", FormatRead.OPTIONS);
    checkTable("spark-read", ReadOptions.COMMON);
    checkTable("spark-batch", ReadOptions.BATCH);
    checkTable("spark-streaming", ReadOptions.STREAMING);
    checkTable("spark-write", WriteOptions.COMMON);
    checkTable("spark-write-table", WriteOptions.TABLE);
    checkTable("spark-write-format", WriteOptions.FORMAT);
  }

  private static void checkTable(String name, List<Option<?>> options) throws IOException {
    OptionTable.check(PAGE, name, options.stream().map(OptionTable.Row::of).toList());
  }

  private static void run(String block) {
    assertThat(EXAMPLE.matcher(block).replaceAll("")).isEmpty();
    EXAMPLE
        .matcher(block)
        .results()
        .forEach(
            example ->
                assertThat(Lake.sql(example.group(1)))
                    .as(example.group(1))
                    .isEqualTo(example.group(2).lines().map(row -> row.substring(3)).toList()));
  }

  private static List<String> blocks(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(PAGE).replace("/data/lake", Lake.FOLDER.toString()))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
