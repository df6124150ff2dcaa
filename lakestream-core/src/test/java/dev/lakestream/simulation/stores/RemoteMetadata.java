package dev.lakestream.simulation.stores;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.simulation.runtime.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The metadata store as one process reaches it. */
public final class RemoteMetadata implements MetadataStore {
  private final MemoryMetadata store;
  private final Network network;
  private final Node node;
  private final Link link;
  private final long firstMoment;
  private final Consumer<Key> afterWrite;
  private MetadataStore deposed;

  /** The calls that the deposed leader answers: those of one kind of record, or all. */
  private String deposedSuffix = "";

  private int staleReadsLeft;
  private int longestStaleRun;
  private int staleRun;
  private final Map<Key, Integer> staleRunsByKey = new HashMap<>();

  /**
   * @param firstMoment no stale read is older
   * @param afterWrite runs before anything else can happen
   */
  public RemoteMetadata(
      MemoryMetadata store,
      Network network,
      Node node,
      long firstMoment,
      Consumer<Key> afterWrite) {
    this.store = store;
    this.network = network;
    this.node = node;
    this.link = network.linkOf(node);
    this.firstMoment = firstMoment;
    this.afterWrite = afterWrite;
  }

  /** The most stale answers that it has had in a row, in all or about one record. */
  public int longestStaleRun() {
    return longestStaleRun;
  }

  @Override
  public Optional<Entry> get(Key key) {
    return read("get", key, view -> view.get(key));
  }

  @Override
  public Optional<Entry> floor(Key key) {
    return read("floor", key, view -> view.floor(key));
  }

  @Override
  public Optional<Entry> higher(Key key) {
    return read("higher", key, view -> view.higher(key));
  }

  @Override
  public List<Entry> scan(Key from, Key until, int limit) {
    return read("scan", from, view -> view.scan(from, until, limit));
  }

  @Override
  public Entry put(Key key, byte[] value) {
    return write("put", key, () -> store.put(key, value));
  }

  @Override
  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    return write("putIf", key, () -> store.putIf(key, value, expectedVersion));
  }

  @Override
  public Entry append(Key prefix, byte[] value, long... deltas) {
    return write("append", prefix, () -> store.append(prefix, value, deltas));
  }

  @Override
  public void delete(Key key) {
    write(
        "delete",
        key,
        () -> {
          store.delete(key);
          return key;
        });
  }

  @Override
  public boolean deleteIf(Key key, long expectedVersion) {
    return write("deleteIf", key, () -> store.deleteIf(key, expectedVersion));
  }

  @Override
  public void deleteRange(Key from, Key until) {
    write(
        "deleteRange",
        from,
        () -> {
          store.deleteRange(from, until);
          return from;
        });
  }

  @Override
  public void close() {}

  private <T> T read(String verb, Key key, Function<MetadataStore, T> request) {
    Network.Call call = call(verb, key);
    return link.read(
        call,
        () -> {
          if (staleReadsLeft == 0 && network.strikes(node, Fault.STALE, call)) {
            Random random = network.random();
            long age = random.nextBoolean() ? random.nextLong(8) : random.nextLong(store.moment());
            deposed = store.asOf(Math.max(firstMoment, store.moment() - 1 - age));
            staleReadsLeft = random.nextBoolean() ? random.nextInt(1, 12) : 1;
            deposedSuffix = random.nextBoolean() ? "" : call.kind().substring(verb.length());
          }
          if (staleReadsLeft == 0) {
            staleRun = 0;
          }
          if (staleReadsLeft == 0 || !call.kind().endsWith(deposedSuffix)) {
            staleRunsByKey.remove(key);
            return request.apply(store);
          }
          staleReadsLeft--;
          int ofKey = staleRunsByKey.merge(key, 1, Integer::sum);
          longestStaleRun = Math.max(longestStaleRun, Math.max(++staleRun, ofKey));
          return request.apply(deposed);
        });
  }

  private <T> T write(String verb, Key key, Supplier<T> request) {
    return link.write(
        call(verb, key),
        () -> {
          T answer = request.get();
          afterWrite.accept(key);
          return answer;
        });
  }

  private static Network.Call call(String verb, Key key) {
    String path = key.path();
    int start = path.startsWith("/lakestream/") ? "/lakestream/".length() : 1;
    int end = path.indexOf('/', start);
    String kind =
        !path.startsWith("/") ? "index" : path.substring(start, end < 0 ? path.length() : end);
    return new Network.Call("metadata", verb + " " + kind, path);
  }
}
