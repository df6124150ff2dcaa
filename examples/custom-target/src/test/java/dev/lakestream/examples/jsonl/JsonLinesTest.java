package dev.lakestream.examples.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.materialize.copies.TargetContract;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JsonLinesTest extends TargetContract {
  @Override
  protected String target() {
    return "jsonl";
  }

  @Override
  protected List<String> connection() {
    return List.of("connection.jsonl.folder=" + lake.folder);
  }

  @Override
  protected List<String> rows(String table, String... columns) throws IOException {
    return lines(table).stream()
        .map(
            line ->
                Stream.of(columns)
                    .map(column -> textOf(line, column))
                    .collect(Collectors.joining("|")))
        .toList();
  }

  private static String textOf(JsonNode line, String column) {
    String text = line.has(column) ? line.get(column).asText() : "null";
    return column.matches("_stream_(key|raw)")
        ? new String(Base64.getDecoder().decode(text), UTF_8)
        : text;
  }

  @Override
  protected List<String> columns(String table) throws IOException {
    List<JsonNode> lines = lines(table);
    return lines.get(lines.size() - 1).properties().stream().map(Map.Entry::getKey).toList();
  }

  @Override
  protected void drop(String table) throws IOException {
    Files.move(folderOf(table), lake.folder.resolve("dropped"));
  }

  private List<JsonNode> lines(String table) throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    try (Stream<Path> commits = Files.list(folderOf(table))) {
      for (Path commit :
          commits
              .filter(path -> !path.getFileName().toString().startsWith("."))
              .sorted()
              .toList()) {
        for (String line : Files.readAllLines(commit.resolve("rows.jsonl"))) {
          lines.add(new ObjectMapper().readTree(line));
        }
      }
    }
    return lines;
  }

  private Path folderOf(String table) {
    return lake.folder.resolve(
        "table-" + URLEncoder.encode(lake.id.namespace() + "." + table, UTF_8));
  }

  @Test
  void optionsThatItWouldPassOverAreRefused() {
    create(COLUMNS, "partition-by=id");
    assertThat(lake.failureOf("c"))
        .contains("Target jsonl cannot do what option 'copy.c.partition-by' asks");
  }

  @Test
  void isShort() throws IOException {
    assertThat(
            Files.readAllLines(
                Path.of("src/main/java/dev/lakestream/examples/jsonl/JsonLinesMaterializer.java")))
        .hasSizeLessThan(150);
  }
}
