package dev.lakestream.internal.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The calls of AWS Glue that an Iceberg catalog makes for us, answered on one thread. */
final class GlueStub implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String MISSING = "EntityNotFoundException";

  final Set<String> actions = ConcurrentHashMap.newKeySet();
  final Set<String> signatures = ConcurrentHashMap.newKeySet();

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Map<String, JsonNode> databases = new HashMap<>();
  private final Map<String, JsonNode> tables = new HashMap<>();
  private int version;

  GlueStub() throws IOException {
    server.createContext("/", this::handle);
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String action = exchange.getRequestHeaders().getFirst("X-Amz-Target").replace("AWSGlue.", "");
      actions.add(action);
      signatures.add(exchange.getRequestHeaders().getFirst("Authorization"));
      JsonNode answer = answer(action, JSON.readTree(exchange.getRequestBody()));
      byte[] body = JSON.writeValueAsBytes(answer);
      exchange.sendResponseHeaders(answer.has("__type") ? 400 : 200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private JsonNode answer(String action, JsonNode request) {
    String database = request.path("DatabaseName").asText();
    String name = request.findPath("Name").asText();
    String table = database + "." + name;
    return switch (action) {
      case "GetDatabase" -> found("Database", databases.get(name));
      case "GetTable" -> found("Table", tables.get(table));
      case "CreateDatabase" -> {
        databases.put(name, request.get("DatabaseInput"));
        yield JSON.createObjectNode();
      }
      case "CreateTable" ->
          tables.containsKey(table) ? error("AlreadyExistsException") : store(table, request);
      case "UpdateTable" ->
          tables.get(table).get("VersionId").equals(request.get("VersionId"))
              ? store(table, request)
              : error("ConcurrentModificationException");
      case "DeleteTable" -> tables.remove(table) == null ? error(MISSING) : JSON.createObjectNode();
      default -> error("InvalidInputException");
    };
  }

  private JsonNode store(String table, JsonNode request) {
    ObjectNode input = request.withObject("TableInput");
    input.set("DatabaseName", request.get("DatabaseName"));
    tables.put(table, input.put("VersionId", Integer.toString(++version)));
    return JSON.createObjectNode();
  }

  private static JsonNode found(String field, JsonNode value) {
    return value == null ? error(MISSING) : JSON.createObjectNode().set(field, value);
  }

  private static JsonNode error(String type) {
    return JSON.createObjectNode().put("__type", type);
  }
}
