package dev.lakestream.internal.operate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.schema.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The page's tables are made from the code. {@code -Ddocs.update=true} rewrites them. */
class OperationsManualTest {
  private static final Path PAGE =
      Path.of(System.getProperty("project.root"), "docs/operations.md");
  private static final Pattern BLOCK =
      Pattern.compile("(<!-- generated:(\\w+) -->\n).*?(<!-- /generated -->)", Pattern.DOTALL);

  @Test
  void everyColumnAndArgumentIsDescribedAsTheCodeHasIt() throws IOException {
    Map<String, String> blocks = new LinkedHashMap<>();
    for (SystemTable table : SystemTables.ALL) {
      blocks.put(
          table.name(), table.description() + "\n" + table("Column", table.columns(), c -> ""));
    }
    for (Procedure procedure : Procedures.ALL) {
      blocks.put(
          procedure.name(),
          procedure.description()
              + "\n"
              + table("Argument", procedure.parameters(), c -> c.nullable() ? ", optional" : "")
              + table("Result column", procedure.columns(), c -> ""));
    }
    String page = Files.readString(PAGE);
    assertThat(BLOCK.matcher(page).results().map(block -> block.group(2)))
        .containsExactlyElementsOf(blocks.keySet());

    String renewed =
        BLOCK
            .matcher(page)
            .replaceAll(
                block -> "$1" + Matcher.quoteReplacement(blocks.get(block.group(2))) + "$3");
    if (Boolean.getBoolean("docs.update")) {
      Files.writeString(PAGE, renewed);
    } else {
      assertThat(page).as("run this test with -Ddocs.update=true to renew it").isEqualTo(renewed);
    }
  }

  private static String table(String heading, List<Column> columns, Function<Column, String> note) {
    return columns.stream()
        .map(
            c -> "| `%s` | %s%s | %s |\n".formatted(c.name(), c.type(), note.apply(c), c.comment()))
        .collect(
            Collectors.joining("", "\n| " + heading + " | Type | Meaning |\n|---|---|---|\n", ""));
  }
}
