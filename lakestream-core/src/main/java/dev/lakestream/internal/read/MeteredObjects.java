package dev.lakestream.internal.read;

import dev.lakestream.internal.store.ObjectStore;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that are fetched through it, from any thread. */
record MeteredObjects(ObjectStore store, AtomicLong fetchedBytes) implements ObjectStore {
  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    return store.putIfAbsent(key, content);
  }

  @Override
  public byte[] get(String key) {
    return counted(store.get(key));
  }

  @Override
  public byte[] get(String key, long position, int length) {
    return counted(store.get(key, position, length));
  }

  private byte[] counted(byte[] bytes) {
    fetchedBytes.addAndGet(bytes.length);
    return bytes;
  }

  @Override
  public Upload create(String key) {
    return store.create(key);
  }

  @Override
  public OptionalLong findSize(String key) {
    return store.findSize(key);
  }

  @Override
  public List<Listed> list(String folder) {
    return store.list(folder);
  }

  @Override
  public void delete(String key) {
    store.delete(key);
  }

  @Override
  public String uri(String key) {
    return store.uri(key);
  }

  /** The store is its opener's to close. */
  @Override
  public void close() {}
}
