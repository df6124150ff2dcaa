package dev.lakestream.simulation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A rule of the protocols, and the edits to the core's source that take it away. */
record Safeguard(String name, Scenario scenario, List<Edit> edits) {
  private static final Path LIST = Path.of("src/test/resources/safeguards.txt");
  private static final Path SOURCES = Path.of("src/main/java/dev/lakestream/internal");

  /** The text is found whatever its spaces and line breaks are. */
  record Edit(String file, String text, String replacement) {
    String applyTo(String source) {
      Pattern pattern =
          Pattern.compile(
              text.chars()
                  .filter(c -> c != ' ')
                  .mapToObj(c -> Pattern.quote(Character.toString(c)))
                  .collect(Collectors.joining("\\s*")));
      if (pattern.matcher(source).results().count() != 1) {
        throw new IllegalStateException(
            file + " must hold this once. Correct " + LIST + ": " + text);
      }
      return pattern.matcher(source).replaceFirst(Matcher.quoteReplacement(replacement));
    }
  }

  static List<Safeguard> all() {
    return Stream.of(read(LIST).split("\\R\\R")).skip(1).map(Safeguard::parse).toList();
  }

  private static Safeguard parse(String paragraph) {
    List<String> lines = paragraph.lines().toList();
    List<Edit> edits = new ArrayList<>();
    for (int i = 1; i < lines.size(); i += 3) {
      edits.add(
          new Edit(lines.get(i), lines.get(i + 1).substring(1), lines.get(i + 2).substring(1)));
    }
    String[] title = lines.get(0).split(" @", -1);
    return new Safeguard(
        title[0], title.length > 1 ? Scenario.valueOf(title[1]) : Scenario.NONE, edits);
  }

  /** By file. */
  Map<String, String> editedSources() {
    Map<String, String> sources = new HashMap<>();
    for (Edit edit : edits) {
      sources.computeIfAbsent(edit.file(), file -> read(SOURCES.resolve(file)));
      sources.compute(edit.file(), (file, source) -> edit.applyTo(source));
    }
    return sources;
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
