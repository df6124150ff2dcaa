package dev.lakestream.simulation.stores;

import java.util.List;
import java.util.OptionalLong;

/** The object store as one process reaches it. */
public final class RemoteObjects extends WholeObjects {
  private static final List<String> KINDS =
      List.of(
          "/_data",
          "/_iceberg",
          "/_delta_log",
          "/journal/",
          "/cleaner",
          "/manifest",
          "staged/",
          "wal");

  private final MemoryObjects store;
  private final Link link;

  public RemoteObjects(MemoryObjects store, Link link) {
    this.store = store;
    this.link = link;
  }

  @Override
  public void put(String key, byte[] content) {
    link.write(
        call("PUT", key),
        () -> {
          store.put(key, content);
          return key;
        });
  }

  @Override
  public boolean putIfAbsent(String key, byte[] content) {
    return link.write(call("CREATE", key), () -> store.putIfAbsent(key, content));
  }

  @Override
  public byte[] get(String key) {
    return link.read(call("GET", key), () -> store.get(key));
  }

  @Override
  public byte[] get(String key, long position, int length) {
    return link.read(call("GET", key), () -> store.get(key, position, length));
  }

  @Override
  public OptionalLong findSize(String key) {
    return link.read(call("HEAD", key), () -> store.findSize(key));
  }

  @Override
  public List<Listed> list(String folder) {
    return link.read(call("LIST", folder), () -> store.list(folder));
  }

  @Override
  public void delete(String key) {
    link.write(
        call("DELETE", key),
        () -> {
          store.delete(key);
          return key;
        });
  }

  private static Network.Call call(String verb, String key) {
    for (String kind : KINDS) {
      if (key.contains(kind)) {
        return new Network.Call("objects", verb + " " + kind, key);
      }
    }
    return new Network.Call("objects", verb, key);
  }
}
