package dev.lakestream.internal.ursa;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import java.util.List;
import java.util.Optional;

/** A cluster's storage namespace, in which the only writes are appends and our own write leases. */
public final class AttachedMetadata implements MetadataStore {
  private final MetadataStore store;

  public AttachedMetadata(MetadataStore store) {
    this.store = store;
  }

  @Override
  public Optional<Entry> get(Key key) {
    return store.get(key);
  }

  @Override
  public Optional<Entry> floor(Key key) {
    return store.floor(key);
  }

  @Override
  public Optional<Entry> higher(Key key) {
    return store.higher(key);
  }

  @Override
  public List<Entry> scan(Key from, Key until, int limit) {
    return store.scan(from, until, limit);
  }

  @Override
  public Optional<Watch> watch(Key sequence, Runnable onAppend) {
    return store.watch(sequence, onAppend);
  }

  @Override
  public Entry append(Key prefix, byte[] value, long... deltas) {
    return store.append(prefix, value, deltas);
  }

  @Override
  public Entry putEphemeral(Key key, byte[] value) {
    return store.putEphemeral(lease(key), value);
  }

  @Override
  public void delete(Key key) {
    store.delete(lease(key));
  }

  @Override
  public Entry put(Key key, byte[] value) {
    throw refusal(key);
  }

  @Override
  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    throw refusal(key);
  }

  @Override
  public boolean deleteIf(Key key, long expectedVersion) {
    throw refusal(key);
  }

  @Override
  public void deleteRange(Key from, Key until) {
    throw refusal(from);
  }

  /** Does nothing: whoever opened the store closes it. */
  @Override
  public void close() {}

  private static Key lease(Key key) {
    if (!key.path().startsWith(Fences.LEASES)) {
      throw refusal(key);
    }
    return key;
  }

  private static LakestreamException refusal(Key key) {
    return Refusals.of("change the metadata record " + key.path());
  }
}
