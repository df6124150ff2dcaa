package dev.lakestream.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.limit.UserNames;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A log's durable, named read positions. Each holds the next offset to read. */
public final class Cursors {

  private final Storage storage;
  private final LogRef log;
  private final Documents<Position> positions;

  private record Position(long nextOffset) {}

  /** Also reads as a {@link Position}, so whoever else stores the cursor drops the mark. */
  private record MirroredPosition(long nextOffset, boolean mirrored) {}

  /**
   * A cursor as it was read.
   *
   * @param mirrored whether it was last stored by {@link #storeMirrored}
   */
  public record Seen(long nextOffset, boolean mirrored, long version) {}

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

  /** Each cursor, as {@link #storeMirrored} needs to know it. */
  public Map<String, Seen> fetchSeen() {
    Map<String, Seen> all = new TreeMap<>();
    for (MetadataStore.Entry entry : storage.metadata().children(folder())) {
      String source = "metadata record " + entry.key().path();
      long nextOffset = StoredJson.read(entry.value(), Position.class, source).nextOffset();
      all.put(
          URLDecoder.decode(entry.key().name(), UTF_8),
          new Seen(nextOffset, isMirrored(entry, source), entry.version()));
    }
    return all;
  }

  private static boolean isMirrored(MetadataStore.Entry entry, String source) {
    try {
      return StoredJson.read(entry.value(), MirroredPosition.class, source).mirrored();
    } catch (LakestreamException lacksTheMark) {
      return false;
    }
  }

  /**
   * Stores a position that stands for one in another system.
   *
   * @param seen null if there was no such cursor
   * @return false if the cursor has changed since it was seen
   */
  public boolean storeMirrored(String name, long nextOffset, @Nullable Seen seen) {
    return new Documents<>(storage, MirroredPosition.class)
        .swap(
            key(name),
            new MirroredPosition(nextOffset, true),
            seen == null ? MetadataStore.ABSENT : seen.version())
        .isPresent();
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
