package dev.lakestream.targets.internal.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.targets.internal.Endpoint;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Statements for a ClickHouse server, and the quoting that keeps users' text text. */
record Sql(Endpoint server) {
  static String name(String identifier) {
    return '`' + identifier.replace("\\", "\\\\").replace("`", "\\`") + '`';
  }

  static String text(String value) {
    return '\'' + value.replace("\\", "\\\\").replace("'", "\\'") + '\'';
  }

  void run(String statement) throws IOException {
    send(statement, "", statement.getBytes(UTF_8));
  }

  /**
   * The values of some expressions, as text. They travel in hexadecimal, which needs no escapes.
   */
  List<List<String>> select(List<String> expressions, String rest) throws IOException {
    String query =
        expressions.stream()
            .map(value -> "hex(toString(" + value + "))")
            .collect(Collectors.joining(", ", "SELECT ", " " + rest + " FORMAT TabSeparated"));
    return send(query, "", query.getBytes(UTF_8))
        .lines()
        .map(
            line ->
                Stream.of(line.split("\t", -1))
                    .map(hex -> new String(HexFormat.of().parseHex(hex), UTF_8))
                    .toList())
        .toList();
  }

  /** {@code settings} are a URL's query. */
  String send(String statement, String settings, byte[] body) throws IOException {
    // Or an error could come after the status 200.
    Endpoint.Answer answer =
        server.send("POST", "/?wait_end_of_query=1" + settings, "application/octet-stream", body);
    if (!answer.isOk()) {
      throw server.refusal(
          "run " + statement.substring(0, Math.min(statement.length(), 200)), answer);
    }
    return answer.body();
  }
}
