package dev.lakestream.simulation.stores;

import dev.lakestream.api.LakestreamException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** An object store in memory. It lists by age, since Iceberg draws names that no seed decides. */
public final class MemoryObjects extends WholeObjects {
  private final Map<String, Stored> objects = new LinkedHashMap<>();
  private final InstantSource clock;

  @SuppressWarnings("ArrayRecordComponent")
  private record Stored(byte[] content, long modifiedMillis) {}

  public MemoryObjects(InstantSource clock) {
    this.clock = clock;
  }

  public synchronized List<String> keys() {
    return List.copyOf(objects.keySet());
  }

  @Override
  public synchronized void put(String key, byte[] content) {
    objects.put(key, new Stored(content, clock.millis()));
  }

  @Override
  public synchronized boolean putIfAbsent(String key, byte[] content) {
    objects.putIfAbsent(key, new Stored(content, clock.millis()));
    return Arrays.equals(find(key), content);
  }

  @Override
  public byte[] get(String key) {
    return find(key).clone();
  }

  @Override
  public byte[] get(String key, long position, int length) {
    byte[] content = find(key);
    if (position + length > content.length) {
      throw LakestreamException.Kind.CORRUPT.error("Object %s ends too early", uri(key));
    }
    return Arrays.copyOfRange(content, (int) position, (int) position + length);
  }

  @Override
  public synchronized OptionalLong findSize(String key) {
    return objects.containsKey(key) ? OptionalLong.of(find(key).length) : OptionalLong.empty();
  }

  @Override
  public synchronized List<Listed> list(String folder) {
    String prefix = folder.isEmpty() ? "" : folder + "/";
    List<Listed> listed = new ArrayList<>();
    objects.forEach(
        (key, object) -> {
          if (key.startsWith(prefix)) {
            listed.add(new Listed(key, object.content().length, object.modifiedMillis()));
          }
        });
    return listed;
  }

  @Override
  public synchronized void delete(String key) {
    objects.remove(key);
  }

  private synchronized byte[] find(String key) {
    Stored stored = objects.get(key);
    if (stored == null) {
      throw LakestreamException.Kind.NOT_FOUND.error("Object %s does not exist", uri(key));
    }
    return stored.content();
  }
}
