package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingObjectStore;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** A source that tells a test of each request to the object store, and lets it delay them. */
public final class WatchedSource<T> extends ScanSource<T> {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Consumer<String>> WATCHERS = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();

  /**
   * {@code watcher} gets the key of each request after the warehouse has opened, on the thread that
   * makes the request.
   */
  public WatchedSource(SourceSettings settings, Reading<?, T> reading, Consumer<String> watcher) {
    super(settings, reading);
    WATCHERS.put(id, watcher);
  }

  @Override
  Warehouse openWarehouse() {
    Warehouse real = super.openWarehouse();
    ObjectStore objects = real.storage().objects();
    AtomicBoolean opened = new AtomicBoolean();
    Consumer<String> watcher =
        key -> {
          if (opened.get()) {
            WATCHERS.get(id).accept(key);
          }
        };
    ObjectStore watched =
        new ForwardingObjectStore(objects) {
          @Override
          public byte[] get(String key) {
            watcher.accept(key);
            return super.get(key);
          }

          @Override
          public byte[] get(String key, long position, int length) {
            watcher.accept(key);
            return super.get(key, position, length);
          }

          @Override
          public OptionalLong findSize(String key) {
            watcher.accept(key);
            return super.findSize(key);
          }

          @Override
          public List<Listed> list(String folder) {
            watcher.accept(folder);
            return super.list(folder);
          }
        };
    Warehouse warehouse =
        new Warehouse(
            real.storage().withObjects(watched),
            () -> {
              throw new AssertionError("A source needs no table catalog");
            },
            real::close);
    opened.set(true);
    return warehouse;
  }
}
