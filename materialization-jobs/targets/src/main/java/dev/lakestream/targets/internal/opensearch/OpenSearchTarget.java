package dev.lakestream.targets.internal.opensearch;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakestream.materialize.spi.Copy;
import dev.lakestream.materialize.spi.Layout;
import dev.lakestream.materialize.spi.Rows;
import dev.lakestream.materialize.spi.Target;
import dev.lakestream.targets.internal.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An OpenSearch index. A document that is written again loses to its own version, so the bookmark
 * follows the documents, in the mapping's {@code _meta}.
 */
final class OpenSearchTarget implements Target {
  private static final String BOOKMARK = "lakestream_bookmark";
  private static final byte[] NO_BODY = {};

  private final Index index;
  private final Copy copy;
  private final Bulk bulk;
  private JsonNode state;
  private @Nullable Documents documents;

  OpenSearchTarget(Index index, Copy copy) throws IOException {
    this.index = index;
    this.copy = copy;
    this.bulk = new Bulk(index);
    this.state = fetchState();
  }

  /** A missing node if there is no such index. */
  private JsonNode fetchState() throws IOException {
    Endpoint.Answer answer = index.send("GET", "?flat_settings=true", NO_BODY);
    if (answer.status() == 404) {
      return Index.JSON.missingNode();
    }
    JsonNode found = index.parse("read", answer);
    if (!found.has(index.name())) {
      throw new IOException(
          index.name()
              + " is an alias in OpenSearch. Set the copy's option 'table' to the name of an index.");
    }
    return found.get(index.name());
  }

  @Override
  public Optional<String> bookmark() throws IOException {
    JsonNode stored = state.path("mappings").path("_meta").path(BOOKMARK);
    if (stored.isMissingNode() && !state.isMissingNode()) {
      index.parse("read", index.send("POST", "/_refresh", NO_BODY));
      if (index.parse("read", index.send("GET", "/_count", NO_BODY)).path("count").asLong() > 0) {
        throw new IOException(
            "The OpenSearch index "
                + index.name()
                + " has documents, and is not a copy, or was deleted during a write. Delete it, or set the copy's option 'table' to another name.");
      }
    }
    return Optional.ofNullable(stored.textValue());
  }

  @Override
  public void define(Layout layout) throws IOException {
    ObjectNode settings = Index.JSON.createObjectNode();
    copy.properties()
        .forEach(
            (key, value) -> settings.put(key.startsWith("index.") ? key : "index." + key, value));
    if (state.isMissingNode()) {
      // For so long, a delete still beats an older version that a paused job sends late.
      settings.putIfAbsent("index.gc_deletes", settings.textNode("1h"));
      ObjectNode body = Index.JSON.createObjectNode().set("settings", settings);
      index.change(
          "create",
          "PUT",
          "",
          body.set("mappings", Mappings.of(layout.fields()).put("dynamic", false)));
      state = fetchState();
    } else {
      settings
          .properties()
          .removeIf(
              setting -> setting.getValue().equals(state.path("settings").get(setting.getKey())));
      if (!settings.isEmpty()) {
        index.change("change the settings of", "PUT", "/_settings", settings);
      }
      ObjectNode missing = Mappings.missingFrom(state.path("mappings"), layout.fields());
      if (!missing.isEmpty()) {
        index.change("add fields to", "PUT", "/_mapping", missing);
      }
    }
    documents = new Documents(layout);
  }

  @Override
  public void write(Rows rows) throws IOException {
    for (int row = 0; row < rows.size(); row++) {
      bulk.add(rows, row, requireNonNull(documents).linesOf(rows, row));
    }
  }

  @Override
  public void flush() throws IOException {
    bulk.flush();
  }

  @Override
  public void commit(String bookmark) throws IOException {
    // A write makes a deleted index anew, without what came before.
    JsonNode now = fetchState();
    if (!now.path("settings")
        .path("index.uuid")
        .equals(state.path("settings").path("index.uuid"))) {
      throw new IOException(
          "The OpenSearch index " + index.name() + " was deleted during a write.");
    }
    ObjectNode body = Index.JSON.createObjectNode();
    ObjectNode notes = body.putObject("_meta");
    now.path("mappings")
        .path("_meta")
        .properties()
        .forEach(note -> notes.set(note.getKey(), note.getValue()));
    notes.put(BOOKMARK, bookmark);
    index.change("store the bookmark of", "PUT", "/_mapping", body);
  }

  @Override
  public void maintain(boolean quiet) throws IOException {
    Optional<Duration> age = copy.rowRetention();
    if (quiet || age.isPresent()) {
      index.parse("refresh", index.send("POST", "/_refresh", NO_BODY));
    }
    if (age.isPresent()) {
      ObjectNode body = Index.JSON.createObjectNode();
      body.putObject("query")
          .putObject("range")
          .putObject("_stream_timestamp")
          .put("lt", "now-" + age.get().toSeconds() + "s");
      index.change(
          "delete old documents of",
          "POST",
          "/_delete_by_query?conflicts=proceed&refresh=true",
          body);
    }
  }

  @Override
  public Optional<String> location() {
    return Optional.of(index.toString());
  }
}
