package dev.lakestream.testing;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Does, at random, all that Oxia's client may: sends a write twice, loses its reply, delivers a
 * copy of it much later, and answers a read with what it answered before.
 */
public final class UnreliableMetadataStore extends ForwardingMetadataStore {
  private final Random random;
  private final Queue<Runnable> inTransit = new ConcurrentLinkedQueue<>();
  private final Map<Object, Object> earlierAnswers = new ConcurrentHashMap<>();

  public UnreliableMetadataStore(MetadataStore delegate, long seed) {
    super(delegate);
    this.random = new Random(seed);
  }

  /** Lets every delayed copy land. */
  public void deliverAll() {
    for (Runnable write = inTransit.poll(); write != null; write = inTransit.poll()) {
      write.run();
    }
  }

  @Override
  public Entry append(Key prefix, byte[] value, long... deltas) {
    if (random.nextInt(8) == 0) {
      inTransit.add(() -> super.append(prefix, value, deltas));
      throw UNAVAILABLE.error("injected: still in transit");
    }
    if (random.nextInt(6) == 0) {
      deliverAll();
    }
    Entry entry = resent(() -> super.append(prefix, value, deltas));
    if (random.nextInt(10) == 0) {
      throw UNAVAILABLE.error("injected: reply lost");
    }
    return entry;
  }

  @Override
  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    return resent(() -> super.putIf(key, value, expectedVersion));
  }

  @Override
  public Optional<Entry> get(Key key) {
    // Users do not expect a stream that they have just created to be missing.
    return key.path().startsWith("/lakestream/streams/")
        ? super.get(key)
        : stale(key, super.get(key));
  }

  @Override
  public Optional<Entry> floor(Key key) {
    return stale(List.of("floor", key), super.floor(key));
  }

  @Override
  public List<Entry> scan(Key from, Key until, int limit) {
    return stale(List.of(from, until, limit), super.scan(from, until, limit));
  }

  private <T> T resent(Supplier<T> write) {
    T reply = write.get();
    return random.nextInt(4) == 0 ? write.get() : reply;
  }

  @SuppressWarnings("unchecked")
  private <T> T stale(Object question, T answer) {
    T earlier = (T) earlierAnswers.put(question, answer);
    return earlier != null && random.nextInt(5) == 0 ? earlier : answer;
  }
}
