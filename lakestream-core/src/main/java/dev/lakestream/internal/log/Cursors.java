package dev.lakestream.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A log's durable, named read positions. Each holds the next offset to read. */
public final class Cursors {

  private final Storage storage;
  private final LogRef log;
  private final Documents<Position> positions;

  private record Position(long nextOffset) {}

  public Cursors(Storage storage, LogRef log) {
    this.storage = storage;
    this.log = log;
    this.positions = new Documents<>(storage, Position.class);
  }

  public Optional<Long> find(String name) {
    return positions.find(key(name)).map(stored -> stored.value().nextOffset());
  }

  public Map<String, Long> fetchAll() {
    Map<String, Long> all = new TreeMap<>();
    for (Documents.Stored<Position> stored : positions.children(folder())) {
      all.put(URLDecoder.decode(stored.key().name(), UTF_8), stored.value().nextOffset());
    }
    return all;
  }

  /** Moves the cursor, forward or back, creating it if need be. */
  public void store(String name, long nextOffset) {
    positions.update(key(name), current -> new Position(nextOffset));
  }

  public void delete(String name) {
    storage.metadata().delete(key(name));
  }

  /** The parent of its records, each of which is named by its cursor, URL-encoded. */
  public String folder() {
    return "/lakestream/cursors/" + log.logId();
  }

  private Key key(String name) {
    UserNames.check(name, Limit.CURSOR_NAME, "cursor name");
    return Key.of(folder() + "/" + URLEncoder.encode(name, UTF_8));
  }
}
