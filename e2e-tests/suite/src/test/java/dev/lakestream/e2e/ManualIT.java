package dev.lakestream.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the manual says of the project as a whole. */
class ManualIT {
  private static final Path DOCS = Command.PROJECT.resolve("docs");

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Command.PROJECT.resolve("README.md")));
    try (Stream<Path> all = Files.list(DOCS)) {
      all.forEach(pages::add);
    }
    Stream<String> broken =
        pages.stream()
            .flatMap(
                page ->
                    groups("]\\((?!https?:)([^) ]+)\\)", read(page))
                        .filter(link -> !leadsSomewhere(page, link))
                        .map(link -> page.getFileName() + ": " + link));

    assertThat(broken).isEmpty();
    assertThat(read(pages.get(0)))
        .contains(pages.stream().skip(1).map(page -> "docs/" + page.getFileName()).toList());
  }

  private static boolean leadsSomewhere(Path page, String link) {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1
            || groups("(?m)^#+ (.*)", read(target))
                .map(
                    title ->
                        title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
                .anyMatch(parts[1]::equals));
  }

  @Test
  void troubleshootingQuotesRealMessages() throws IOException {
    String code = sources().stream().map(ManualIT::read).collect(joining());
    Stream<String> quoted =
        groups("(?m)^\\| (`.*?) \\|", read(DOCS.resolve("troubleshooting.md")))
            .flatMap(cell -> groups("`(.*?)`", cell))
            .flatMap(message -> Stream.of(message.split("…", -1)));

    assertThat(quoted).isNotEmpty().filteredOn(part -> !code.contains(part)).isEmpty();
  }

  @Test
  void theContributorsTourNamesRealClasses() throws IOException {
    String tour = read(DOCS.resolve("contributing.md")).split("\n## ", -1)[1];
    List<Path> sources = sources();

    assertThat(groups("`([a-z.]*[A-Z][a-z]\\w+)`", tour))
        .isNotEmpty()
        .filteredOn(
            name ->
                sources.stream().noneMatch(file -> file.endsWith(name.replace('.', '/') + ".java")))
        .isEmpty();
  }

  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module :
        List.of("lakestream-core", "flink-connector-lakestream", "materialization-jobs")) {
      try (Stream<Path> files = Files.walk(Command.PROJECT.resolve(module))) {
        files
            .filter(file -> file.toString().matches(".*/src/main/.*\\.java"))
            .forEach(sources::add);
      }
    }
    return sources;
  }

  private static Stream<String> groups(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
