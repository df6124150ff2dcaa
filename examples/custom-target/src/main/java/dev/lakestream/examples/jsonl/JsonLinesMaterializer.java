package dev.lakestream.examples.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Field;
import dev.lakestream.materialize.spi.Layout;
import dev.lakestream.materialize.spi.Materializer;
import dev.lakestream.materialize.spi.Rows;
import dev.lakestream.materialize.spi.Target;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The target {@code jsonl}: a folder of JSON lines, written exactly once. Each commit is a numbered
 * folder with its rows and its bookmark, which one rename puts in place.
 */
public final class JsonLinesMaterializer implements Materializer {
  @Override
  public String name() {
    return "jsonl";
  }

  @Override
  public Target open(Copy copy) throws IOException {
    String root = copy.connection().get("folder");
    if (root == null) {
      throw new IOException(
          "Set 'connection." + copy.connectionName() + ".folder' in the job's --copies file.");
    }
    return new Folder(
        Path.of(root, "table-" + URLEncoder.encode(copy.namespace() + "." + copy.table(), UTF_8)));
  }

  private static final class Folder implements Target {
    private final Path table;
    private final StringBuilder lines = new StringBuilder();
    private List<Field> fields = List.of();
    private long commits;

    Folder(Path table) throws IOException {
      this.table = Files.createDirectories(table);
      try (Stream<Path> found = Files.list(table)) {
        commits = found.filter(path -> path.getFileName().toString().matches("\\d+")).count();
      }
    }

    @Override
    public Optional<String> bookmark() throws IOException {
      return commits == 0
          ? Optional.empty()
          : Optional.of(Files.readString(commitFolder(commits).resolve("bookmark")));
    }

    @Override
    public void define(Layout layout) {
      fields = layout.fields();
    }

    @Override
    public void write(Rows rows) {
      for (int row = 0; row < rows.size(); row++) {
        StringJoiner line = new StringJoiner(",", "{", "}\n");
        for (int field = 0; field < fields.size(); field++) {
          line.add(quoted(fields.get(field).name()) + ":" + rows.json(row, field));
        }
        lines.append(line);
      }
    }

    @Override
    public boolean isFull() {
      return lines.length() > 16 << 20;
    }

    @Override
    public void commit(String bookmark) throws IOException {
      Path draft = Files.createDirectory(table.resolve(".draft-" + UUID.randomUUID()));
      Files.writeString(
          draft.resolve("rows.jsonl"),
          lines,
          StandardOpenOption.CREATE_NEW,
          StandardOpenOption.SYNC);
      Files.writeString(
          draft.resolve("bookmark"),
          bookmark,
          StandardOpenOption.CREATE_NEW,
          StandardOpenOption.SYNC);
      // This fails if another job has made the same commit meanwhile.
      Files.move(draft, commitFolder(commits + 1), StandardCopyOption.ATOMIC_MOVE);
      commits++;
      lines.setLength(0);
    }

    @Override
    public Optional<String> location() {
      return Optional.of(table.toString());
    }

    private Path commitFolder(long number) {
      return table.resolve(String.format(Locale.ROOT, "%010d", number));
    }

    private static String quoted(String name) {
      return name.chars()
          .mapToObj(
              c ->
                  c < ' ' || c == '"' || c == '\\'
                      ? String.format("\\u%04x", c)
                      : String.valueOf((char) c))
          .collect(Collectors.joining("", "\"", "\""));
    }
  }
}
