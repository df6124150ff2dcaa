package dev.lakestream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.spark.internal.scan.ReadOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Runs the examples of the manual's Spark page. */
class DocsTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  // A statement, then the rows that it gives as comments.
  private static final Pattern EXAMPLE = Pattern.compile("(?m)^([A-Z].*);\n((?:-- .*\n)*)");

  @Test
  void examplesGiveWhatThePageSays() throws IOException {
    List<String> blocks = blocks("sql");
    run(blocks.get(0));
    Lake.write(
        "shop.orders",
        Lake.message("{\"id\":1,\"amount\":9.99}"),
        Lake.message("{\"id\":2,\"amount\":20.00}"));
    blocks.stream().skip(1).forEach(DocsTest::run);

    SparkSession spark = Lake.SPARK;
    String folder = Lake.FOLDER.toString();
    Dataset<Row> records =
        spark
            .read()
            .format("lakestream")
            .option("warehouse", folder)
            .option("subscribe", "shop.orders")
            .load();
    assertThat(records.count()).isEqualTo(2);
    assertThat(Path.of("src/test/java/dev/lakestream/spark/DocsTest.java"))
        .content()
        .containsIgnoringWhitespaces(blocks("java").get(0));
    for (String setting : blocks("properties").get(0).lines().toList()) {
      assertThat(spark.conf().get(setting.substring(0, setting.indexOf('='))))
          .isEqualTo(setting.substring(setting.indexOf('=') + 1));
    }
  }

  @Test
  void tablesNameEveryReadOption() throws IOException {
    String page = page();
    ReadOptions.KEYS.forEach(name -> assertThat(page).contains("| `" + name + "` |"));
  }

  private static void run(String block) {
    assertThat(EXAMPLE.matcher(block).replaceAll("")).isEmpty();
    EXAMPLE
        .matcher(block)
        .results()
        .forEach(
            example ->
                assertThat(Lake.sql(example.group(1)))
                    .isEqualTo(example.group(2).lines().map(row -> row.substring(3)).toList()));
  }

  private static List<String> blocks(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(page().replace("/data/lake", Lake.FOLDER.toString()))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static String page() throws IOException {
    return Files.readString(ROOT.resolve("docs/spark.md"));
  }
}
