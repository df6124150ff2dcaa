package dev.lakestream.runner;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints rows in columns as wide as the first rows need. No value is ever cut short. */
public final class TablePrinter implements ResultPrinter {
  private static final int MEASURED_ROWS = 1000;
  private static final int LIVE_WIDTH = 12;

  private final Writer out;

  public TablePrinter(Writer out) {
    this.out = out;
  }

  @Override
  public void print(Result result) throws IOException {
    if (result.live()) {
      printRows(result, List.of());
      return;
    }
    List<Result.Row> first = new ArrayList<>();
    while (first.size() < MEASURED_ROWS && result.rows().hasNext()) {
      first.add(result.rows().next());
    }
    boolean isOneText =
        first.size() == 1
            && result.columns().size() == 1
            && first.get(0).values().get(0) instanceof String text
            && text.contains("\n");
    if (isOneText) {
      // A plan, or SHOW CREATE TABLE.
      out.write(Values.text(first.get(0).values().get(0)).stripTrailing() + "\n");
      out.flush();
    } else {
      printRows(result, first);
    }
  }

  private void printRows(Result result, List<Result.Row> first) throws IOException {
    List<Object> header = cells(result, new Result.Row("op", new ArrayList<>(result.columns())));
    int[] widths = header.stream().mapToInt(cell -> width(shown(cell))).toArray();
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], result.live() && i > 0 ? LIVE_WIDTH : 0);
    }
    for (Result.Row row : first) {
      Arrays.setAll(widths, i -> Math.max(widths[i], width(shown(row.values().get(i)))));
    }
    String rule =
        Arrays.stream(widths)
            .mapToObj("-"::repeat)
            .collect(Collectors.joining("-+-", "+-", "-+\n"));
    out.write(rule + line(header, widths) + rule);
    for (Result.Row row : first) {
      out.write(line(cells(result, row), widths));
    }
    out.flush();
    long count = first.size();
    for (; result.rows().hasNext(); count++) {
      out.write(line(cells(result, result.rows().next()), widths));
      if (result.live()) {
        out.flush();
      }
    }
    out.write(count == 0 ? "" : rule);
    out.write(String.format(Locale.ROOT, "%,d %s\n", count, count == 1 ? "row" : "rows"));
    out.flush();
  }

  private static List<@Nullable Object> cells(Result result, Result.Row row) {
    List<@Nullable Object> cells = new ArrayList<>(row.values());
    if (result.live()) {
      cells.add(0, row.change());
    }
    return cells;
  }

  private static String line(List<@Nullable Object> cells, int[] widths) {
    StringJoiner line = new StringJoiner(" | ", "| ", " |\n");
    for (int i = 0; i < widths.length; i++) {
      String text = shown(cells.get(i));
      String padding = " ".repeat(Math.max(0, widths[i] - width(text)));
      line.add(cells.get(i) instanceof Number ? padding + text : text + padding);
    }
    return line.toString();
  }

  /** Control characters in a value must neither break its line nor drive the terminal. */
  private static String shown(@Nullable Object value) {
    StringBuilder text = new StringBuilder();
    for (char c : Values.text(value).toCharArray()) {
      switch (c) {
        case '\n' -> text.append("\\n");
        case '\r' -> text.append("\\r");
        case '\t' -> text.append("\\t");
        default ->
            text.append(Character.isISOControl(c) ? "\\u" + HexFormat.of().toHexDigits(c) : c);
      }
    }
    return text.toString();
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
