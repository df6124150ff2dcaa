package dev.lakestream.internal.store;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Metadata records of one type, changed by compare-and-set in a way that survives resent writes.
 */
public final class Documents<T extends Record> {
  private static final int MAX_CONFLICTS = 1000;

  private final Storage storage;
  private final Class<T> type;

  /** A record as it was read. */
  public record Stored<T>(Key key, T value, long version) {}

  public Documents(Storage storage, Class<T> type) {
    this.storage = storage;
    this.type = type;
  }

  public Optional<Stored<T>> find(Key key) {
    return storage.metadata().get(key).map(this::parse);
  }

  public List<Stored<T>> children(String parent) {
    return storage.metadata().children(parent).stream().map(this::parse).toList();
  }

  public void put(Key key, T value) {
    storage.metadata().put(key, StoredJson.write(value));
  }

  /**
   * Writes if the record has that version, or is {@link MetadataStore#ABSENT}.
   *
   * @return empty on a conflict. The write may still have landed, if another has replaced it since.
   */
  public Optional<Stored<T>> swap(Key key, T value, long expectedVersion) {
    // A resent write conflicts with its own first copy. The token tells that copy from another's.
    byte[] bytes = StoredJson.write(value, Map.of("token", storage.newId()));
    return storage
        .metadata()
        .putIf(key, bytes, expectedVersion)
        .or(() -> storage.metadata().get(key).filter(entry -> Arrays.equals(entry.value(), bytes)))
        .map(entry -> new Stored<>(key, value, entry.version()));
  }

  /**
   * Replaces a record, or its absence, with what {@code change} makes of it. The write happens even
   * if the value is the same, which proves that {@code change} did not see a stale one. {@code
   * change} may run several times, and may be given its own earlier result.
   */
  public Stored<T> update(Key key, Function<Optional<T>, T> change) {
    for (int conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      Optional<Stored<T>> current = find(key);
      Optional<Stored<T>> written =
          swap(
              key,
              change.apply(current.map(Stored::value)),
              current.map(Stored::version).orElse(MetadataStore.ABSENT));
      if (written.isPresent()) {
        return written.get();
      }
      storage.pause(Math.min(conflicts, 20));
    }
    throw UNAVAILABLE.error("Cannot update %s: others keep changing it. Try again.", key.path());
  }

  private Stored<T> parse(MetadataStore.Entry entry) {
    T value =
        ParsedRecords.recall(
            entry.value(),
            type,
            () -> StoredJson.read(entry.value(), type, "metadata record " + entry.key().path()));
    return new Stored<>(entry.key(), value, entry.version());
  }
}
