package dev.lakestream.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.option.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The manual's option tables are generated from the code. With {@code -Ddocs.update=true} a check
 * rewrites its table; otherwise it fails if the table is stale.
 */
public final class OptionTable {
  private static final String END = "<!-- /options -->";

  private OptionTable() {}

  /** {@code defaultText} is empty if there is none. */
  public record Row(String key, String defaultText, String description) {
    public static Row of(Option<?> option) {
      return new Row(option.key(), option.defaultText(), option.description());
    }

    String toMarkdown() {
      assertThat(description).as("description of %s", key).isNotBlank();
      String shown = defaultText.isEmpty() ? "" : "`" + defaultText + "` ";
      return "| `%s` | %s| %s |\n".formatted(key, shown, description.replace("|", "\\|"));
    }
  }

  /** The table stands between {@code <!-- options:NAME -->} and the next closing comment. */
  public static void check(Path doc, String name, List<Row> rows) throws IOException {
    String page = Files.readString(doc);
    String begin = "<!-- options:" + name + " -->\n";
    assertThat(page).as(doc.toString()).containsSubsequence(begin, END);
    int from = page.indexOf(begin) + begin.length();
    int until = page.indexOf(END, from);
    String table =
        rows.stream()
            .map(Row::toMarkdown)
            .collect(Collectors.joining("", "| Option | Default | Meaning |\n|---|---|---|\n", ""));
    if (Boolean.getBoolean("docs.update")) {
      Files.writeString(doc, page.substring(0, from) + table + page.substring(until));
    } else {
      assertThat(page.substring(from, until))
          .as("table %s in %s; run this test with -Ddocs.update=true to renew it", name, doc)
          .isEqualTo(table);
    }
  }
}
