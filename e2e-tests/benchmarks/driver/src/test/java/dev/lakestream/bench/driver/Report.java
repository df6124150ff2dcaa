package dev.lakestream.bench.driver;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Results as JSON, or as a Markdown table whose columns line up. */
final class Report {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN).build();

  private Report() {}

  static String json(Result result) throws JsonProcessingException {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("case", result.name());
    fields.put("ours", result.ours());
    fields.put("peer", result.peer());
    fields.put("ratio", result.ratio());
    fields.put("unit", result.unit());
    fields.put("against", result.against());
    fields.put("goal", result.goal());
    fields.putAll(result.details());
    fields.replaceAll((key, value) -> rounded(value, 4));
    return JSON.writeValueAsString(fields);
  }

  static List<String> table(List<Result> results) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("case", "unit", "ours", "peer", "against", "ratio", "goal", "details"));
    rows.add(List.of("---", "---", "--:", "--:", "---", "--:", "--:", "---"));
    for (Result result : results) {
      String details =
          result.details().entrySet().stream()
              .map(detail -> detail.getKey() + " " + text(detail.getValue()))
              .collect(joining(", "));
      String goal = text(result.goal()) + (result.ratio() < result.goal() ? " missed" : "");
      rows.add(
          List.of(
              result.name(),
              result.unit(),
              text(result.ours()),
              text(result.peer()),
              result.against(),
              text(result.ratio()),
              goal,
              details));
    }
    String layout =
        IntStream.range(0, rows.get(0).size() - 1)
            .mapToObj(
                column ->
                    "%-"
                        + rows.stream()
                            .mapToInt(row -> row.get(column).length())
                            .max()
                            .orElseThrow()
                        + "s")
            .collect(joining(" | ", "| ", " | %s |"));
    return rows.stream().map(row -> String.format(layout, row.toArray())).toList();
  }

  private static String text(Object value) {
    Object shown = rounded(value, 3);
    return shown instanceof BigDecimal number
        ? number.toPlainString()
        : shown == null ? "" : shown.toString();
  }

  private static Object rounded(Object value, int digits) {
    if (value instanceof Double number) {
      return Double.isFinite(number)
          ? new BigDecimal(number, new MathContext(digits)).stripTrailingZeros()
          : null;
    }
    return value;
  }
}
