package dev.lakestream.internal.store.oxia;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import io.oxia.client.api.AsyncOxiaClient;
import io.oxia.client.api.Version;
import io.oxia.client.api.exceptions.KeyAlreadyExistsException;
import io.oxia.client.api.exceptions.UnexpectedVersionIdException;
import io.oxia.client.api.options.DeleteOption;
import io.oxia.client.api.options.DeleteRangeOption;
import io.oxia.client.api.options.GetOption;
import io.oxia.client.api.options.GetSequenceUpdatesOption;
import io.oxia.client.api.options.PutOption;
import io.oxia.client.api.options.RangeScanOption;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Metadata in one Oxia namespace. Both of Oxia's hierarchical key orders keep siblings adjacent and
 * differ only in what lies around them, so whatever is not a sibling is dropped from each answer.
 */
public final class OxiaMetadataStore implements MetadataStore {
  private static final Logger LOG = LoggerFactory.getLogger(OxiaMetadataStore.class);
  private static final String LAST_NAME = Character.toString(Character.MAX_CODE_POINT);

  private final OxiaConnection oxia;
  private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
  private final Map<Key, Long> ephemeralVersions = new ConcurrentHashMap<>();
  private volatile boolean hasSessions;

  private OxiaMetadataStore(OxiaConnection oxia) {
    this.oxia = oxia;
  }

  /**
   * Connects, and fails within seconds if the address, namespace or token is wrong.
   *
   * @see OxiaOptions#check
   */
  public static OxiaMetadataStore open(
      String optionName, String address, Map<String, String> options) {
    return new OxiaMetadataStore(new OxiaConnection(new OxiaOptions(optionName, address, options)));
  }

  @Override
  public Optional<Entry> get(Key key) {
    return find(key, GetOption.ComparisonEqual);
  }

  // Over several shards these two scan, because the client picks among the shards' nearest keys by
  // an order that is not every server's, and so may prefer a stranger to a sibling.

  @Override
  public Optional<Entry> floor(Key key) {
    return key.partitionKey() != null
        ? find(key, GetOption.ComparisonFloor)
        : scan(Key.of(key.parent()), successor(key), Integer.MAX_VALUE).stream()
            .reduce((lower, higher) -> higher);
  }

  @Override
  public Optional<Entry> higher(Key key) {
    return key.partitionKey() != null
        ? find(key, GetOption.ComparisonHigher)
        : scan(successor(key), Key.of(key.parent() + LAST_NAME), 1).stream().findFirst();
  }

  @Override
  public List<Entry> scan(Key from, Key until, int limit) {
    if (limit < 0) {
      throw new IllegalArgumentException("The limit of a scan is negative: " + limit);
    }
    if (isEmptyRange(from, until)) {
      return List.of();
    }
    return oxia.call(
        "scan from",
        from.path(),
        client -> {
          SiblingScan scan = new SiblingScan(from, limit);
          client.rangeScan(
              from.path(), until.path(), scan, inShard(from, RangeScanOption::PartitionKey));
          return scan.result;
        });
  }

  @Override
  public Entry put(Key key, byte[] value) {
    return oxia.call("write", key.path(), client -> write(client, key, value));
  }

  @Override
  public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
    PutOption condition =
        expectedVersion == ABSENT
            ? PutOption.IfRecordDoesNotExist
            : PutOption.IfVersionIdEquals(expectedVersion);
    return oxia.call(
        "write", key.path(), client -> unlessConflict(write(client, key, value, condition)));
  }

  @Override
  public Entry append(Key prefix, byte[] value, long... deltas) {
    requirePartitionKey(prefix);
    PutOption sequence = PutOption.SequenceKeysDeltas(Arrays.stream(deltas).boxed().toList());
    return oxia.call("append to", prefix.path(), client -> write(client, prefix, value, sequence));
  }

  @Override
  public Entry putEphemeral(Key key, byte[] value) {
    hasSessions = true;
    Entry entry =
        oxia.call(
            "write", key.path(), client -> write(client, key, value, PutOption.AsEphemeralRecord));
    ephemeralVersions.merge(key, entry.version(), Math::max);
    return entry;
  }

  /** The client subscribes again by itself after a failure. It works with notifications off. */
  @Override
  public Optional<Watch> watch(Key sequence, Runnable onAppend) {
    requirePartitionKey(sequence);
    if (!oxia.hasSequenceUpdates()) {
      return Optional.empty();
    }
    Set<GetSequenceUpdatesOption> shard = inShard(sequence, GetSequenceUpdatesOption::PartitionKey);
    Closeable updates =
        oxia.call(
            "watch",
            sequence.path(),
            client ->
                completedFuture(
                    client.getSequenceUpdates(sequence.path(), highest -> onAppend.run(), shard)));
    Watch watch =
        new Watch() {
          @Override
          public void close() {
            watches.remove(this);
            try {
              updates.close();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };
    watches.add(watch);
    return Optional.of(watch);
  }

  @Override
  public void delete(Key key) {
    remove(key);
    ephemeralVersions.remove(key);
  }

  @Override
  public boolean deleteIf(Key key, long expectedVersion) {
    boolean deleted =
        expectedVersion != ABSENT && remove(key, DeleteOption.IfVersionIdEquals(expectedVersion));
    ephemeralVersions.remove(key, expectedVersion);
    return deleted;
  }

  @Override
  public void deleteRange(Key from, Key until) {
    if (!isEmptyRange(from, until)) {
      Set<DeleteRangeOption> shard = inShard(from, DeleteRangeOption::PartitionKey);
      oxia.call(
          "delete from",
          from.path(),
          client -> client.deleteRange(from.path(), until.path(), shard));
    }
  }

  @Override
  public void close() {
    // An engine that cancels a task closes it on an interrupted thread.
    boolean interrupted = Thread.interrupted();
    try {
      watches.forEach(Watch::close);
      ephemeralVersions.forEach(this::deleteIf);
    } catch (LakestreamException e) {
      LOG.warn("Leaving ephemeral records to expire with their session", e);
    } finally {
      ephemeralVersions.clear();
      oxia.close(hasSessions);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static Entry entry(Key key, byte[] value, Version version) {
    return new Entry(key, value, version.versionId(), version.createdTimestamp());
  }

  private Optional<Entry> find(Key key, GetOption comparison) {
    Set<GetOption> options = inShard(key, GetOption::PartitionKey, comparison);
    return oxia.call(
            "read",
            key.path(),
            client -> client.get(key.path(), options).thenApply(Optional::ofNullable))
        .flatMap(record -> SiblingScan.sibling(key, record));
  }

  private static CompletableFuture<Entry> write(
      AsyncOxiaClient client, Key key, byte[] value, PutOption... options) {
    return client
        .put(key.path(), value, inShard(key, PutOption::PartitionKey, options))
        .thenApply(put -> entry(new Key(put.key(), key.partitionKey()), value, put.version()));
  }

  private boolean remove(Key key, DeleteOption... conditions) {
    Set<DeleteOption> options = inShard(key, DeleteOption::PartitionKey, conditions);
    return oxia.call(
            "delete", key.path(), client -> unlessConflict(client.delete(key.path(), options)))
        .orElse(false);
  }

  private static <T> CompletableFuture<Optional<T>> unlessConflict(CompletableFuture<T> write) {
    return write
        .thenApply(Optional::of)
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof UnexpectedVersionIdException
                        || failure.getCause() instanceof KeyAlreadyExistsException
                    ? completedFuture(Optional.empty())
                    : failedFuture(failure));
  }

  /** The options, and the key's partition key if it has one. */
  @SafeVarargs
  private static <T> Set<T> inShard(Key key, Function<String, T> partitionOption, T... options) {
    Set<T> all = new HashSet<>(Arrays.asList(options));
    if (key.partitionKey() != null) {
      all.add(partitionOption.apply(key.partitionKey()));
    }
    return all;
  }

  /** Such a range is never sent, since the server takes an empty upper bound for none. */
  private static boolean isEmptyRange(Key from, Key until) {
    from.requireSibling(until);
    return SiblingScan.ORDER.compare(from, until) >= 0;
  }

  private static Key successor(Key key) {
    return Key.of(key.path() + '\0');
  }

  private static void requirePartitionKey(Key sequence) {
    if (sequence.partitionKey() == null) {
      throw new IllegalArgumentException("Sequence " + sequence.path() + " needs a partition key");
    }
  }
}
