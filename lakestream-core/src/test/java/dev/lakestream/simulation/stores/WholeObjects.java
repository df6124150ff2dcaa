package dev.lakestream.simulation.stores;

import dev.lakestream.internal.store.ObjectStore;
import java.io.ByteArrayOutputStream;

/** An object store in which an upload is one put, at its commit. */
abstract class WholeObjects implements ObjectStore {
  @Override
  public abstract void put(String key, byte[] content);

  @Override
  public Upload create(String key) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    return new Upload() {
      @Override
      public void write(byte[] source, int start, int length) {
        content.write(source, start, length);
      }

      @Override
      public void commit() {
        put(key, content.toByteArray());
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public String uri(String key) {
    return key.isEmpty() ? "memory://lake" : "memory://lake/" + key;
  }

  @Override
  public void close() {}
}
