package dev.lakestream.mirror;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The mirror's page of the manual. */
final class Manual {
  static final Path PAGE = Path.of(System.getProperty("project.root"), "docs/mirror.md");

  private Manual() {}

  static List<String> blocks(String language) throws IOException {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(Files.readString(PAGE))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  static String block(String language) throws IOException {
    return blocks(language).get(0);
  }
}
