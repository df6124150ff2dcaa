package dev.lakestream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.testing.OptionTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the manual's pages on the core to the code. */
class ManualTest {
  private static String page(String name) throws IOException {
    return Files.readString(Path.of(System.getProperty("project.root"), "docs", name));
  }

  private static String block(String page, String language) {
    Matcher block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL).matcher(page);
    assertThat(block.find()).isTrue();
    return block.group(1);
  }

  @Test
  void theJavaExamplePrintsWhatThePageSays(@TempDir Path folder) throws Exception {
    String page = page("java-api.md");
    Files.writeString(folder.resolve("Example.java"), block(page, "java"));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process example =
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Example.java")
            .directory(folder.toFile())
            .redirectError(folder.resolve("errors").toFile())
            .start();
    String output = new String(example.getInputStream().readAllBytes(), UTF_8);
    assertThat(example.waitFor()).as(Files.readString(folder.resolve("errors"))).isZero();
    assertThat(output).isEqualTo(block(page, "text"));
  }

  @Test
  void theTableOfStreamOptionsIsCurrent() throws IOException {
    OptionTable.check(
        Path.of("../docs/streams.md"),
        "stream",
        StreamOptions.ALL.stream().map(OptionTable.Row::of).toList());
  }

  @Test
  void theTableOfCopyOptionsIsCurrent() throws IOException {
    OptionTable.check(
        Path.of("../docs/copies.md"),
        "copy",
        CopyOptions.ALL.stream().map(OptionTable.Row::of).toList());
  }

  @Test
  void everyCatalogOptionAndStreamColumnIsListed() throws IOException {
    String pages =
        page("warehouses.md") + page("attached.md") + page("streams.md") + page("tables.md");
    Stream.concat(WarehouseConfig.KEYS.stream(), StreamColumns.ALL.stream().map(Column::name))
        .forEach(
            name ->
                assertThat(pages).containsPattern("(?m)^\\|[^|]*`" + Pattern.quote(name) + "`"));
  }
}
