package dev.lakestream.testing;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * A view of a warehouse in which some objects and records read as other bytes. It changes no
 * object, and no record that it replaces, but notes each attempt. Work stays on the calling thread.
 */
public final class Overlay {
  /** By an object's key or a record's path. */
  public final Map<String, byte[]> replaced = new ConcurrentHashMap<>();

  public final Set<String> deleted = ConcurrentHashMap.newKeySet();
  public final Set<String> overwritten = ConcurrentHashMap.newKeySet();
  public final Storage storage;

  public Overlay(Storage real) {
    ScheduledExecutorService inline =
        new ScheduledThreadPoolExecutor(0) {
          @Override
          public void execute(Runnable task) {
            task.run();
          }
        };
    storage =
        new Storage(
            new ObjectView(real.objects()),
            new RecordView(real.metadata()),
            real.clock(),
            real.ids(),
            inline,
            millis -> {});
  }

  /** Reads with the input in the place of what is stored under the key. */
  public Fuzz.Decoder reading(String key, Callable<Object> read) {
    return input -> {
      replaced.put(key, input);
      try {
        return read.call();
      } finally {
        replaced.remove(key);
      }
    };
  }

  private final class ObjectView extends ForwardingObjectStore {
    ObjectView(ObjectStore real) {
      super(real);
    }

    @Override
    public byte[] get(String key) {
      return replaced.containsKey(key) ? replaced.get(key) : super.get(key);
    }

    @Override
    public byte[] get(String key, long position, int length) {
      byte[] whole = get(key);
      if (position < 0 || length < 0 || position > whole.length - length) {
        throw LakestreamException.Kind.CORRUPT.error("Object %s is too short.", uri(key));
      }
      return Arrays.copyOfRange(whole, (int) position, (int) position + length);
    }

    @Override
    public OptionalLong findSize(String key) {
      return replaced.containsKey(key)
          ? OptionalLong.of(replaced.get(key).length)
          : super.findSize(key);
    }

    @Override
    public void put(String key, byte[] content) {
      overwritten.add(key);
    }

    @Override
    public boolean putIfAbsent(String key, byte[] content) {
      overwritten.add(key);
      return true;
    }

    @Override
    public void delete(String key) {
      deleted.add(key);
    }
  }

  private final class RecordView extends ForwardingMetadataStore {
    RecordView(MetadataStore real) {
      super(real);
    }

    private Entry shown(Entry entry) {
      byte[] value = replaced.getOrDefault(entry.key().path(), entry.value());
      return new Entry(entry.key(), value, entry.version(), entry.createdMillis());
    }

    private boolean spares(Key key, Set<String> attempts) {
      if (replaced.containsKey(key.path())) {
        attempts.add(key.path());
      }
      return replaced.containsKey(key.path());
    }

    @Override
    public Optional<Entry> get(Key key) {
      return super.get(key).map(this::shown);
    }

    @Override
    public Optional<Entry> floor(Key key) {
      return super.floor(key).map(this::shown);
    }

    @Override
    public Optional<Entry> higher(Key key) {
      return super.higher(key).map(this::shown);
    }

    @Override
    public List<Entry> scan(Key from, Key until, int limit) {
      return super.scan(from, until, limit).stream().map(this::shown).toList();
    }

    @Override
    public Entry put(Key key, byte[] value) {
      return spares(key, overwritten) ? get(key).orElseThrow() : super.put(key, value);
    }

    @Override
    public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
      return spares(key, overwritten) ? get(key) : super.putIf(key, value, expectedVersion);
    }

    @Override
    public void delete(Key key) {
      if (!spares(key, deleted)) {
        super.delete(key);
      }
    }

    @Override
    public boolean deleteIf(Key key, long expectedVersion) {
      return spares(key, deleted) || super.deleteIf(key, expectedVersion);
    }
  }
}
