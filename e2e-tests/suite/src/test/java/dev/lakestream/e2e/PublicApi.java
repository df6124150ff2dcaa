package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** What users' programs can name, one line for each thing. */
final class PublicApi {
  private static final Pattern TYPE = Pattern.compile("(?:class|interface) ([\\w.$]+)");
  private static final Pattern INTERNAL_PARENT =
      Pattern.compile(" extends [\\w.]+\\.internal\\.[\\w.]+(<T>)?");
  private static final Pattern TABLE_OF_NAMES =
      Pattern.compile(
          "(?im)^\\| [a-z ]*(option|argument|command|metric|column|procedure)[a-z ]*\\|.*\\n\\|-.*\\n(\\|.*\\n)+");
  private static final Pattern FIRST_CELL = Pattern.compile("(?m)^(\\|[^|]*|### `.*)");
  private static final Pattern QUOTED_NAME = Pattern.compile("(?<=`)[a-z_$-][\\w.*$-]*(?=[` ])");

  private PublicApi() {}

  /** Every file of the product's packages that are not internal, under that part of a module. */
  static List<Path> files(String part, String suffix) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String module :
        List.of(
            "lakestream-core",
            "flink-connector-lakestream",
            "spark-connector-lakestream",
            "materialization-jobs",
            "materialization-jobs/spi",
            "materialization-jobs/mirror")) {
      Path root = Command.PROJECT.resolve(module).resolve(part);
      try (Stream<Path> all = Files.walk(root)) {
        all.filter(file -> file.toString().endsWith(suffix))
            .filter(file -> !root.relativize(file).toString().contains("/internal/"))
            .forEach(found::add);
      }
    }
    return found;
  }

  /** The public types and their members, as {@code TYPE: DECLARATION}. */
  static Set<String> signatures() throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-protected", "-constants"));
    files("target/classes", ".class").forEach(file -> arguments.add(file.toString()));
    StringWriter listing = new StringWriter();
    PrintWriter out = new PrintWriter(listing);
    int exitCode =
        ToolProvider.findFirst("javap")
            .orElseThrow()
            .run(out, out, arguments.toArray(String[]::new));
    assertThat(exitCode).as(listing.toString()).isZero();

    Set<String> lines = new TreeSet<>();
    String type = null;
    for (String line : listing.toString().lines().toList()) {
      if (line.endsWith("{")) {
        type =
            line.startsWith("public")
                ? TYPE.matcher(line).results().findFirst().orElseThrow().group(1)
                : null;
      }
      if (type != null && line.matches(".*[{;]")) {
        lines.add(
            type
                + ": "
                + INTERNAL_PARENT.matcher(line).replaceAll("").replaceAll("^ +| ?[{;]$", ""));
      }
    }
    return lines;
  }

  /**
   * The options, flags, metrics, system tables, columns and procedures that the manual lists, as
   * {@code name: NAME}. Each module's own tests hold those lists to its code.
   */
  static Set<String> names() throws IOException {
    Set<String> names = new TreeSet<>();
    try (Stream<Path> pages = Files.list(Command.PROJECT.resolve("docs"))) {
      for (Path page : pages.filter(page -> !page.endsWith("benchmarks.md")).toList()) {
        String text = Files.readString(page);
        Stream.concat(
                matches(TABLE_OF_NAMES, text),
                text.lines().filter(line -> line.startsWith("### `")))
            .flatMap(part -> matches(FIRST_CELL, part))
            .flatMap(cell -> matches(QUOTED_NAME, cell))
            .forEach(name -> names.add("name: " + name));
      }
    }
    return names;
  }

  private static Stream<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group);
  }
}
