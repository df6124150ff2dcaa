package dev.lakestream.testing;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import java.util.List;
import java.util.Optional;

/** Passes each call on. Override single methods to inject faults. */
public class ForwardingMetadataStore implements MetadataStore {
  private final MetadataStore delegate;

  public ForwardingMetadataStore(MetadataStore delegate) {
    this.delegate = delegate;
  }

  @Override
  public Optional<Entry> get(Key key) {
    return delegate.get(key);
  }

  @Override
  public Optional<Entry> floor(Key key) {
    return delegate.floor(key);
  }

  @Override
  public Optional<Entry> higher(Key key) {
    return delegate.higher(key);
  }

  @Override
  public List<Entry> scan(Key from, Key until, int limit) {
    return delegate.scan(from, until, limit);
  }

  @Override
  public Entry put(Key key, byte[] value) {
    return delegate.put(key, value);
  }

  @Override
  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    return delegate.putIf(key, value, expectedVersion);
  }

  @Override
  public Entry append(Key prefix, byte[] value, long... deltas) {
    return delegate.append(prefix, value, deltas);
  }

  @Override
  public Entry putEphemeral(Key key, byte[] value) {
    return delegate.putEphemeral(key, value);
  }

  @Override
  public Optional<Watch> watch(Key sequence, Runnable onAppend) {
    return delegate.watch(sequence, onAppend);
  }

  @Override
  public void delete(Key key) {
    delegate.delete(key);
  }

  @Override
  public boolean deleteIf(Key key, long expectedVersion) {
    return delegate.deleteIf(key, expectedVersion);
  }

  @Override
  public void deleteRange(Key from, Key until) {
    delegate.deleteRange(from, until);
  }

  @Override
  public void close() {
    delegate.close();
  }
}
