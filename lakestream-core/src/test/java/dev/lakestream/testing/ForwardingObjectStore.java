package dev.lakestream.testing;

import dev.lakestream.internal.store.ObjectStore;
import java.util.List;
import java.util.OptionalLong;

/** Passes each call on. Override single methods to inject faults. */
public class ForwardingObjectStore implements ObjectStore {
  private final ObjectStore delegate;

  public ForwardingObjectStore(ObjectStore delegate) {
    this.delegate = delegate;
  }

  @Override
  public Upload create(String key) {
    return delegate.create(key);
  }

  @Override
  public void put(String key, byte[] content) {
    delegate.put(key, content);
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    return delegate.putIfAbsent(key, content);
  }

  @Override
  public byte[] get(String key) {
    return delegate.get(key);
  }

  @Override
  public byte[] get(String key, long position, int length) {
    return delegate.get(key, position, length);
  }

  @Override
  public OptionalLong findSize(String key) {
    return delegate.findSize(key);
  }

  @Override
  public List<Listed> list(String folder) {
    return delegate.list(folder);
  }

  @Override
  public List<String> listFolders(String folder) {
    return delegate.listFolders(folder);
  }

  @Override
  public void delete(String key) {
    delegate.delete(key);
  }

  @Override
  public String uri(String key) {
    return delegate.uri(key);
  }

  @Override
  public long retries() {
    return delegate.retries();
  }

  @Override
  public void close() {
    delegate.close();
  }
}
