package dev.lakestream.targets.internal.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.targets.internal.Endpoint;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** Requests about one index, which wait and try again while the server is overloaded. */
final class Index {
  static final ObjectMapper JSON = new ObjectMapper();
  static final int TOO_MANY_REQUESTS = 429;

  private static final int MOST_WAITS = 10;
  private static final long FIRST_WAIT_MILLIS = 100;
  private static final long LONGEST_WAIT_MILLIS = 10_000;

  private final Endpoint server;
  private final String name;

  Index(Endpoint server, Copy copy) throws IOException {
    this.server = server;
    this.name = (copy.namespace() + "." + copy.table()).toLowerCase(Locale.ROOT);
    // A server would take some of these for patterns, and so reach other indexes.
    if (!name.matches("[^_\\-+.\\\\/*?\"<>|,#:\\s][^\\\\/*?\"<>|,#:\\s]*")) {
      throw new IOException(
          "OpenSearch cannot name an index '"
              + name
              + "'. Set the copy's option 'table' to a name of letters, digits, _ and -.");
    }
  }

  String name() {
    return name;
  }

  /** {@code path} is below the index's own. */
  Endpoint.Answer send(String method, String path, byte[] body) throws IOException {
    String type = path.startsWith("/_bulk") ? "application/x-ndjson" : "application/json";
    for (int waits = 0; ; waits++) {
      Endpoint.Answer answer =
          server.send(method, "/" + URLEncoder.encode(name, UTF_8) + path, type, body);
      if (answer.status() != TOO_MANY_REQUESTS) {
        return answer;
      }
      backOff(waits, answer.body());
    }
  }

  JsonNode change(String action, String method, String path, JsonNode body) throws IOException {
    return parse(action, send(method, path, JSON.writeValueAsBytes(body)));
  }

  JsonNode parse(String action, Endpoint.Answer answer) throws IOException {
    if (!answer.isOk()) {
      throw refusal(action, answer);
    }
    return JSON.readTree(answer.body());
  }

  IOException refusal(String action, Endpoint.Answer answer) {
    return server.refusal(action + " the index " + name, answer);
  }

  /** Waits longer each time, and in the end gives up. */
  void backOff(int waits, String said) throws IOException {
    if (waits == MOST_WAITS) {
      throw refusal("write to", new Endpoint.Answer(TOO_MANY_REQUESTS, said));
    }
    long most = Math.min(LONGEST_WAIT_MILLIS, FIRST_WAIT_MILLIS << waits);
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(most / 2, most));
    } catch (InterruptedException e) {
      throw Endpoint.interrupted();
    }
  }

  @Override
  public String toString() {
    return server + "/" + name;
  }
}
