package dev.lakestream.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrinterTest {
  private final StringWriter out = new StringWriter();

  @Test
  void jsonKeepsNumbersExactAndNestsValues() throws IOException {
    Map<Integer, Object> map = new LinkedHashMap<>();
    map.put(2, new byte[] {1, 2, 3});
    map.put(1, null);
    Object nested =
        Values.struct(List.of("z", "a"), List.of(List.of(true, "é\"\n"), Values.map(map, v -> v)));

    new JsonPrinter(out)
        .print(
            result(
                "v",
                row(new BigDecimal("12345678901234567890.100")),
                row(new BigDecimal("1E-10")),
                row(Long.MAX_VALUE),
                row(0.1f),
                row(Double.NaN),
                row(nested)));

    assertThat(out.toString())
        .isEqualTo(
            """
            {"v":12345678901234567890.100}
            {"v":0.0000000001}
            {"v":9223372036854775807}
            {"v":0.1}
            {"v":"NaN"}
            {"v":{"z":[true,"é\\"\\n"],"a":{"1":null,"2":"AQID"}}}
            """);
  }

  @Test
  void timesAreIsoAndAlwaysHaveSeconds() {
    assertThat(
            Stream.of(
                    Instant.ofEpochMilli(120),
                    LocalDateTime.of(2024, 2, 29, 10, 0),
                    LocalDateTime.of(2024, 2, 29, 10, 0, 0, 123_456_000),
                    LocalDate.of(2024, 2, 29),
                    LocalTime.NOON)
                .map(Values::text))
        .containsExactly(
            "1970-01-01T00:00:00.120Z",
            "2024-02-29T10:00:00",
            "2024-02-29T10:00:00.123456",
            "2024-02-29",
            "12:00:00");
  }

  @Test
  void jsonLosesNoColumnToARepeatedName() throws IOException {
    new JsonPrinter(out).print(result("id,id,id0", row(1, 2, 3)));

    assertThat(out.toString()).isEqualTo("{\"id\":1,\"id1\":2,\"id0\":3}\n");
  }

  @Test
  void aLiveRowIsShownBeforeTheNextIsAskedFor() throws IOException {
    List<String> shownBeforeEachRow = new ArrayList<>();
    Iterator<Result.Row> rows =
        Result.converting(
            List.of("+I", "-U").iterator(),
            change -> {
              shownBeforeEachRow.add(out.toString());
              return new Result.Row(change, List.of(1));
            });

    new JsonPrinter(new BufferedWriter(out)).print(new Result(List.of("n"), rows, true));

    assertThat(shownBeforeEachRow).containsExactly("", "{\"n\":1}\n");
    assertThat(out.toString()).endsWith("{\"n\":1,\"$op\":\"-U\"}\n");
  }

  @Test
  void aTableAlignsItsColumnsAndEscapesControlCharacters() throws IOException {
    new TablePrinter(out).print(result("name,total", row("a\nb\u001b", 5), row(null, 1234567)));

    assertThat(out.toString())
        .isEqualTo(
            """
            +------------+---------+
            | name       | total   |
            +------------+---------+
            | a\\nb\\u001b |       5 |
            | NULL       | 1234567 |
            +------------+---------+
            2 rows
            """);
  }

  @Test
  void aTableShowsEveryRowOfALongResult() throws IOException {
    Iterator<Result.Row> rows = IntStream.range(0, 2500).mapToObj(n -> row(n)).iterator();

    new TablePrinter(out).print(new Result(List.of("n"), rows, false));

    assertThat(out.toString().lines()).hasSize(2505).endsWith("| 2499 |", "+-----+", "2,500 rows");
  }

  @Test
  void aLiveTableShowsEachRowsChange() throws IOException {
    Iterator<Result.Row> rows = List.of(new Result.Row("-D", List.of("x"))).iterator();

    new TablePrinter(out).print(new Result(List.of("n"), rows, true));

    assertThat(out.toString().lines()).contains("| op | n            |", "| -D | x            |");
  }

  @Test
  void aPlanIsShownAsItsText() throws IOException {
    new TablePrinter(out).print(result("plan", row("Scan\n+- Filter\n")));

    assertThat(out.toString()).isEqualTo("Scan\n+- Filter\n");
  }

  private static Result result(String columns, Result.Row... rows) {
    return new Result(List.of(columns.split(",")), List.of(rows).iterator(), false);
  }

  private static Result.Row row(Object... values) {
    return new Result.Row(Result.INSERT, Arrays.asList(values));
  }
}
