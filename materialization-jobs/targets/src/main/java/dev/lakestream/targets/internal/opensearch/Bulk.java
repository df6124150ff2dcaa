package dev.lakestream.targets.internal.opensearch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakestream.materialize.spi.Rows;
import dev.lakestream.targets.internal.Endpoint;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Sends documents in bulk requests, until the index has taken or rejected each. */
final class Bulk {
  private static final int MOST_BYTES = 5 << 20;
  private static final int MOST_DOCUMENTS = 5000;
  private static final int BAD_REQUEST = 400;
  private static final int NOT_FOUND = 404;
  private static final int NEWER_VERSION_EXISTS = 409;
  private static final int TOO_LARGE = 413;

  /** Other failures with the status 400, such as a closed index, are not a document's fault. */
  private static final Set<String> BAD_DOCUMENT =
      Set.of(
          "mapper_parsing_exception",
          "document_parsing_exception",
          "strict_dynamic_mapping_exception",
          "illegal_argument_exception");

  private final Index index;
  private final List<Item> pending = new ArrayList<>();
  private int bytes;

  @SuppressWarnings("ArrayRecordComponent")
  private record Item(Rows rows, int row, byte[] lines) {}

  Bulk(Index index) {
    this.index = index;
  }

  void add(Rows rows, int row, byte[] lines) throws IOException {
    pending.add(new Item(rows, row, lines));
    bytes += lines.length;
    if (bytes >= MOST_BYTES || pending.size() == MOST_DOCUMENTS) {
      flush();
    }
  }

  void flush() throws IOException {
    deliver(List.copyOf(pending));
    pending.clear();
    bytes = 0;
  }

  /** Versions make the order of the retries harmless. */
  private void deliver(List<Item> items) throws IOException {
    List<Item> rest = items;
    for (int waits = 0; !rest.isEmpty(); ) {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      rest.forEach(item -> body.writeBytes(item.lines()));
      Endpoint.Answer answer =
          index.send("POST", "/_bulk?filter_path=items.*.status,items.*.error", body.toByteArray());
      if (answer.status() == TOO_LARGE) {
        split(rest);
        return;
      }
      JsonNode results = index.parse("write to", answer).path("items");
      if (results.size() != rest.size()) {
        throw index.refusal("write to", answer);
      }
      List<Item> refused = new ArrayList<>();
      String reason = "";
      for (int place = 0; place < rest.size(); place++) {
        JsonNode result = results.get(place).elements().next();
        if (!settle(rest.get(place), result)) {
          refused.add(rest.get(place));
          reason = result.path("error").toString();
        }
      }
      if (!refused.isEmpty()) {
        waits = refused.size() < rest.size() ? 0 : waits + 1;
        index.backOff(waits, reason);
      }
      rest = refused;
    }
  }

  private void split(List<Item> items) throws IOException {
    if (items.size() == 1) {
      items
          .get(0)
          .rows()
          .reject(items.get(0).row(), "its document is larger than OpenSearch takes");
    } else {
      deliver(items.subList(0, items.size() / 2));
      deliver(items.subList(items.size() / 2, items.size()));
    }
  }

  /** Returns false if it is to be sent again. */
  private boolean settle(Item item, JsonNode result) throws IOException {
    int status = result.path("status").asInt();
    JsonNode error = result.path("error");
    if (status == BAD_REQUEST && BAD_DOCUMENT.contains(error.path("type").asText())) {
      String cause = error.path("caused_by").path("reason").asText();
      item.rows()
          .reject(
              item.row(),
              "OpenSearch rejected it: "
                  + error.path("reason").asText()
                  + (cause.isEmpty() ? "" : " (" + cause + ")"));
    } else if (status / 100 != 2
        && status != NEWER_VERSION_EXISTS
        && status != Index.TOO_MANY_REQUESTS
        && (status != NOT_FOUND || !error.isMissingNode())) {
      throw index.refusal("write to", new Endpoint.Answer(status, error.toString()));
    }
    return status != Index.TOO_MANY_REQUESTS;
  }
}
