package dev.lakestream.internal.store;

import dev.lakestream.api.LakestreamException;
import java.util.List;
import java.util.OptionalLong;

/**
 * Immutable objects under one root. Keys are relative to it and use {@code /} as a separator.
 *
 * <p>Calls block and are safe from any thread. Failures are {@link LakestreamException}s that name
 * the object: {@code NOT_FOUND} if it is missing, {@code CORRUPT} if it ends before the range asked
 * for, {@code INVALID} if the options must change first, as when access is denied, and {@code
 * UNAVAILABLE} otherwise.
 */
public interface ObjectStore extends AutoCloseable {

  /** Starts an object. Nobody sees any of it before {@link Upload#commit()}. */
  Upload create(String key);

  /** Stores a whole object durably. */
  default void put(String key, byte[] content) {
    try (Upload upload = create(key)) {
      upload.write(content, 0, content.length);
      upload.commit();
    }
  }

  /**
   * Stores a whole object durably unless the key has one, atomically across processes.
   *
   * @return whether the key now holds this content. An equal object counts, since a repeated
   *     request may meet its own first copy; so racers must differ in content to have one winner.
   */
  boolean putIfAbsent(String key, byte[] content);

  byte[] get(String key);

  /** Exactly {@code length} bytes from {@code position} on, in one request. */
  byte[] get(String key, long position, int length);

  OptionalLong findSize(String key);

  /** Every object at any depth under a folder, in no particular order. */
  List<Listed> list(String folder);

  /**
   * The keys of the folders directly under one, in no particular order. It may give empty ones too.
   * A store that can tell without listing every object overrides this.
   */
  default List<String> listFolders(String folder) {
    int start = folder.length() + 1;
    return list(folder).stream()
        .map(Listed::key)
        .filter(key -> key.indexOf('/', start) > 0)
        .map(key -> key.substring(0, key.indexOf('/', start)))
        .distinct()
        .toList();
  }

  /** Does nothing if the object is missing. */
  void delete(String key);

  /** The absolute address of a key, as other engines' table readers expect it. */
  String uri(String key);

  /** How many requests the store has repeated or resumed since it was opened. */
  default long retries() {
    return 0;
  }

  @Override
  void close();

  /** An object in a listing. */
  record Listed(String key, long size, long modifiedMillis) {}

  /** An object being written. Closing it without a commit discards it. */
  interface Upload extends AutoCloseable {
    void write(byte[] source, int start, int length);

    /** Makes the object durable and visible, all at once, replacing any of the same key. */
    void commit();

    @Override
    void close();
  }
}
