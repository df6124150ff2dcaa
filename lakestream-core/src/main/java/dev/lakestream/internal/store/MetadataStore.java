package dev.lakestream.internal.store;

import dev.lakestream.api.LakestreamException;
import java.util.List;
import java.util.Optional;

/**
 * Small versioned records, with Oxia's semantics and none that Oxia lacks.
 *
 * <p>Keys are ordered only among <em>siblings</em>: those that are equal up to their last slash and
 * have the same partition key. Siblings sort by the UTF-8 bytes of their names. Oxia cannot tell
 * apart the partition keys that share a shard, so a look-up may also find their records.
 *
 * <p>Callers must expect that a write lands twice, that a conditional write which did land answers
 * with a conflict, and that a read is stale. Calls block and are safe from any thread. A failure is
 * a {@link LakestreamException} of kind {@code UNAVAILABLE}, after which a write may still land.
 */
public interface MetadataStore extends AutoCloseable {
  /** The expected version of a record that must not exist. */
  long ABSENT = -1;

  Optional<Entry> get(Key key);

  /** The greatest sibling at or below the key. */
  Optional<Entry> floor(Key key);

  /** The least sibling above the key. */
  Optional<Entry> higher(Key key);

  /** The first {@code limit} siblings in [from, until), in order. */
  List<Entry> scan(Key from, Key until, int limit);

  /** The records directly under a path, in order. They must have no partition key. */
  default List<Entry> children(String parent) {
    return startingWith(parent + "/", Integer.MAX_VALUE);
  }

  /** The first {@code limit} siblings whose paths start so. They must have no partition key. */
  default List<Entry> startingWith(String prefix, int limit) {
    return scan(Key.of(prefix), Key.of(prefix + "\uffff"), limit);
  }

  Entry put(Key key, byte[] value);

  /** Writes only if the record has that version, or is {@link #ABSENT}. Empty on a conflict. */
  Optional<Entry> putIf(Key key, byte[] value, long expectedVersion);

  /**
   * Writes the next key of a sequence: the prefix, then for each delta a dash and 20 digits that
   * hold the same number of the sequence's highest key (or 0) plus that delta. The prefix needs a
   * partition key, and the first delta must be above 0.
   */
  Entry append(Key prefix, byte[] value, long... deltas);

  /**
   * Writes a record that goes when this client closes or its session expires.
   *
   * @throws UnsupportedOperationException if the store has no sessions
   */
  default Entry putEphemeral(Key key, byte[] value) {
    throw new UnsupportedOperationException(
        "Cannot write " + key.path() + ": this metadata store has no sessions");
  }

  /**
   * Runs {@code onAppend}, which must not block, when the sequence with that prefix grows. It is
   * only a hint, which may be missed, be repeated or come before the record can be read, so callers
   * still poll. Empty if the store cannot push.
   */
  default Optional<Watch> watch(Key sequence, Runnable onAppend) {
    return Optional.empty();
  }

  /** Does nothing if the record is missing. */
  void delete(Key key);

  /** Deletes only if the record has that version. */
  boolean deleteIf(Key key, long expectedVersion);

  /** Deletes the siblings in [from, until). */
  void deleteRange(Key from, Key until);

  @Override
  void close();

  /** A subscription to a sequence. Closing it twice, or after its store, is harmless. */
  interface Watch extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * A stored record.
   *
   * @param version changes with each write, and never repeats for this key, even after a delete
   * @param createdMillis by the store's clock; an overwrite keeps it
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Entry(Key key, byte[] value, long version, long createdMillis) {}
}
