package dev.lakestream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The reading endpoints of a Confluent-compatible schema registry, on loopback. */
public final class StubRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FIRST_ID = 101;

  private final HttpServer server;
  private final List<Schema> schemas = new ArrayList<>();
  private final Map<String, TreeMap<Integer, Version>> subjects = new HashMap<>();
  private String authorization;
  private int failure;
  private int requests;

  /** A schema's use of another subject's version. */
  public record Reference(String name, String subject, int version) {}

  private record Schema(String type, String text, List<Reference> references) {}

  private record Version(int id, boolean deleted) {}

  private record Answer(int status, Object body) {
    static Answer error(int status, int code, String message) {
      return new Answer(status, Map.of("error_code", code, "message", message));
    }
  }

  public StubRegistry() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  /** A value in the framing. For Protobuf, {@code rest} starts with the message indexes. */
  public static byte[] framed(int id, int... rest) {
    ByteBuffer value = ByteBuffer.allocate(5 + rest.length).put((byte) 0).putInt(id);
    for (int one : rest) {
      value.put((byte) one);
    }
    return value.array();
  }

  /** An Avro record's schema from its fields, with ' for ". */
  public static String avroRecord(String fields) {
    return ("{'type':'record','name':'R','fields':[" + fields + "]}").replace('\'', '"');
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Adds a version, with no check of compatibility. A schema that it has seen keeps its id. */
  public synchronized int register(
      String subject, String type, String text, Reference... references) {
    Schema schema = new Schema(type, text, List.of(references));
    if (!schemas.contains(schema)) {
      schemas.add(schema);
    }
    int id = FIRST_ID + schemas.indexOf(schema);
    TreeMap<Integer, Version> versions = subjects.computeIfAbsent(subject, name -> new TreeMap<>());
    versions.put(versions.isEmpty() ? 1 : versions.lastKey() + 1, new Version(id, false));
    return id;
  }

  public int registerAvro(String subject, String fields) {
    return register(subject, "AVRO", avroRecord(fields));
  }

  public synchronized void softDelete(String subject, int version) {
    subjects.get(subject).compute(version, (number, old) -> new Version(old.id(), true));
  }

  public synchronized void deletePermanently(String subject) {
    subjects.remove(subject);
  }

  /** The header that requests must have from now on. */
  public synchronized void requireAuthorization(String header) {
    authorization = header;
  }

  /** Answers every request with that HTTP status, until {@link #recover}. */
  public synchronized void failWith(int status) {
    failure = status;
  }

  public void recover() {
    failWith(0);
  }

  public synchronized int requestCount() {
    return requests;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer =
          answer(exchange.getRequestURI(), exchange.getRequestHeaders().getFirst("Authorization"));
      byte[] body = JSON.writeValueAsString(answer.body()).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
      exchange.sendResponseHeaders(answer.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private synchronized Answer answer(URI uri, String given) {
    requests++;
    if (failure != 0) {
      return Answer.error(failure, failure, "Failing on purpose");
    }
    if (authorization != null && !authorization.equals(given)) {
      return Answer.error(401, 401, "Unauthorized: " + given);
    }
    List<String> path =
        Stream.of(uri.getRawPath().substring(1).split("/", -1))
            .map(part -> URI.create("/" + part).getPath().substring(1))
            .toList();
    if (path.size() == 3 && path.subList(0, 2).equals(List.of("schemas", "ids"))) {
      int index = Integer.parseInt(path.get(2)) - FIRST_ID;
      return index >= 0 && index < schemas.size()
          ? new Answer(200, describe(schemas.get(index)))
          : Answer.error(404, 40403, "Schema not found");
    }
    if (path.size() < 3 || !path.get(0).equals("subjects") || !path.get(2).equals("versions")) {
      return Answer.error(404, 404, "HTTP 404 Not Found");
    }
    TreeMap<Integer, Version> versions =
        new TreeMap<>(subjects.getOrDefault(path.get(1), new TreeMap<>()));
    if (!Objects.equals(uri.getQuery(), "deleted=true")) {
      versions.values().removeIf(Version::deleted);
    }
    if (versions.isEmpty()) {
      return Answer.error(404, 40401, "Subject not found");
    }
    return path.size() == 3
        ? new Answer(200, versions.keySet())
        : version(path.get(1), versions, path.get(3));
  }

  private Answer version(String subject, SortedMap<Integer, Version> versions, String asked) {
    int number = asked.equals("latest") ? versions.lastKey() : Integer.parseInt(asked);
    Version version = versions.get(number);
    if (version == null) {
      return Answer.error(404, 40402, "Version not found");
    }
    Map<String, Object> body = describe(schemas.get(version.id() - FIRST_ID));
    body.putAll(Map.of("subject", subject, "version", number, "id", version.id()));
    return new Answer(200, body);
  }

  /** A registry leaves out the type of an Avro schema, and an empty list of references. */
  private static Map<String, Object> describe(Schema schema) {
    Map<String, Object> body = new HashMap<>(Map.of("schema", schema.text()));
    if (!schema.type().equals("AVRO")) {
      body.put("schemaType", schema.type());
    }
    if (!schema.references().isEmpty()) {
      body.put("references", schema.references());
    }
    return body;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
