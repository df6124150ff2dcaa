package dev.lakestream.targets;

import static dev.lakestream.materialize.copies.CopyLake.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.materialize.copies.TargetContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On a real server. */
class OpenSearchTest extends TargetContract {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final TargetServer server = TargetServer.openSearch();

  @Override
  protected String target() {
    return "opensearch";
  }

  @Override
  protected List<String> connection() {
    return server.connection("opensearch");
  }

  @Override
  protected List<String> rows(String table, String... columns) throws Exception {
    return search(table, "{'match_all':{}}").stream()
        .map(
            source ->
                Stream.of(columns)
                    .map(column -> textOf(column, source.get(column)))
                    .collect(Collectors.joining("|")))
        .toList();
  }

  private static String textOf(String column, JsonNode value) {
    if (value == null) {
      return "null";
    }
    return column.matches("_stream_(key|raw)")
        ? new String(Base64.getDecoder().decode(value.asText()), UTF_8)
        : value.asText();
  }

  @Override
  protected List<String> columns(String table) throws Exception {
    return ask("GET", table, "/_mapping", "")
        .elements()
        .next()
        .at("/mappings/properties")
        .properties()
        .stream()
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  protected void drop(String table) throws Exception {
    ask("DELETE", table, "", "");
  }

  private List<JsonNode> search(String table, String query) throws Exception {
    ask("POST", table, "/_refresh", "");
    return ask("POST", table, "/_search", "{'size':10000,'query':" + query + "}")
        .findValues("_source");
  }

  private JsonNode ask(String method, String table, String path, String body) throws Exception {
    return JSON.readTree(
        server.send(
            method,
            "/" + URLEncoder.encode(lake.id.namespace() + "." + table, UTF_8) + path,
            body.replace('\'', '"')));
  }

  @Test
  void mapsEveryTypeSoThatItCanBeSearched() throws Exception {
    create(EveryType.COLUMNS, "properties.number_of_replicas=0");
    lake.write(record("1", EveryType.ROW), record("2", "{}"));
    lake.copy("c");

    assertThat(rows(TABLE, "huge", "seen"))
        .contains("-1234567890123456789.4567|1965-01-31T10:00:00.000123");
    for (String query :
        List.of(
            "{'term':{'flag':true}}",
            "{'range':{'price':{'lt':-1}}}",
            "{'term':{'big':-5000000000}}",
            "{'range':{'due':{'lt':'1970-01-01'}}}",
            "{'range':{'at':{'gte':'2026-01-31T10:00:00Z'}}}",
            "{'match':{'name':'zoë'}}",
            "{'term':{'place.city.keyword':'Oslo'}}",
            "{'term':{'tags':'a'}}",
            "{'term':{'counts.value':1}}",
            "{'term':{'items.sku':'s'}}")) {
      assertThat(search(TABLE, query)).as(query).hasSize(1);
    }
    lake.alter(
        columns ->
            columns.add(List.of("items", "element"), Column.of("count", ColumnType.INT, true)));
    lake.set("copy.c.properties.refresh_interval=5s");
    lake.write(record("3", "{'items':[{'count':4}]}"));
    lake.copy("c");
    assertThat(search(TABLE, "{'term':{'items.count':4}}")).hasSize(1);
    assertThat(ask("GET", TABLE, "/_settings", "").toString())
        .contains("\"number_of_replicas\":\"0\"", "\"refresh_interval\":\"5s\"");
  }

  @Test
  void documentsThatTheUsersMappingOrTheServerRejectsAreDeadLetters() throws Exception {
    create("id BIGINT, name STRING, wide DOUBLE", "on-error=dead-letter");
    ask(
        "PUT",
        TABLE,
        "",
        "{'mappings':{'_meta':{'owner':'us'},'properties':{'name':{'type':'ip'}}}}");
    lake.write(put(1, "10.0.0.1"), put(2, "nowhere"));
    lake.copy("c");
    assertThat(rows(TABLE, "id")).containsExactly("1");
    assertThat(rows(TABLE + "_dlt", "_stream_raw", "reason"))
        .singleElement()
        .asString()
        .contains("nowhere\"}|OpenSearch rejected it", "[name]");
    assertThat(ask("GET", TABLE, "/_mapping", "").findValue("owner").asText()).isEqualTo("us");

    // The server takes requests of 1 MB.
    lake.write(put(3, "x".repeat(2 << 20)), put(4, "10.0.0.4"));
    assertThat(lake.failureOf("c"))
        .contains("Not even the table of dead letters", "larger than OpenSearch takes");
    lake.set("copy.c.on-error=log");
    lake.copy("c");
    assertThat(rows(TABLE, "id")).containsExactlyInAnyOrder("1", "4");
  }

  @Test
  void aBlockedIndexRejectsNoDocumentAndOneWithDocumentsIsNotTaken() throws Exception {
    create(
        COLUMNS, ".copy.d.target=opensearch", ".copy.e.target=opensearch", ".copy.e.table=orders*");
    lake.copy("c");
    ask("PUT", TABLE, "/_settings", "{'index.blocks.write':true}");
    ask("PUT", "orders_d", "/_doc/1", "{}");
    lake.write(put(1, "a"));

    assertThat(lake.failureOf("c")).contains("cluster_block_exception");
    assertThat(lake.failureOf("d")).contains("has documents, and is not a copy");
    assertThat(lake.failureOf("e")).contains("cannot name an index");
    ask("PUT", TABLE, "/_settings", "{'index.blocks.write':false}");
    lake.copy("c");
    assertThat(rows(TABLE, "id")).containsExactly("1");
  }

  @Test
  void backsOffWhenARequestOrSomeOfItsDocumentsGet429() throws Exception {
    List<Integer> documentsSent = new CopyOnWriteArrayList<>();
    HttpServer proxy =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    proxy.createContext("/", exchange -> throttle(exchange, documentsSent));
    proxy.start();
    try {
      create(COLUMNS, "max-retries=0");
      lake.write(puts(0, 3, "a"));
      // So that the index exists, and the proxy need not pass a 404 on.
      ask("PUT", TABLE, "", "");
      lake.connect(
          List.of("connection.opensearch.url=http://127.0.0.1:" + proxy.getAddress().getPort()));
      lake.copy("c");
    } finally {
      proxy.stop(0);
    }
    assertThat(documentsSent).containsExactly(3, 3, 3, 2, 1);
    assertThat(rows(TABLE, "id", "name")).containsExactlyInAnyOrderElementsOf(expected(0, 3, "a"));
  }

  /** Refuses the first two bulk requests whole, and then all but the first document of each. */
  private void throttle(HttpExchange exchange, List<Integer> documentsSent) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String path = exchange.getRequestURI().toString();
      String answer;
      if (path.contains("_bulk")) {
        List<String> lines = body.lines().toList();
        documentsSent.add(lines.size() / 2);
        if (documentsSent.size() <= 2) {
          exchange.sendResponseHeaders(429, -1);
          return;
        }
        String refusal =
            ",{\"index\":{\"status\":429,\"error\":{\"type\":\"rejected_execution_exception\"}}}";
        answer =
            server
                .send("POST", path, lines.get(0) + "\n" + lines.get(1) + "\n")
                .replace("]}", refusal.repeat(lines.size() / 2 - 1) + "]}");
      } else {
        answer = server.send(exchange.getRequestMethod(), path, body);
      }
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(answer.getBytes(UTF_8));
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}
