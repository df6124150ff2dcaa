package dev.lakestream.internal.store.oxia;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.assertFails;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.await;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.open;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.scanLog;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.MetadataStore.Watch;
import dev.lakestream.internal.store.MetadataStoreContract;
import dev.lakestream.testing.servers.FaultyProxy;
import dev.lakestream.testing.servers.OxiaServer;
import io.oxia.client.api.AsyncOxiaClient;
import io.oxia.client.api.OxiaClientBuilder;
import io.oxia.client.api.options.PutOption;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OxiaMetadataStoreTest extends MetadataStoreContract {
  @AutoClose private final OxiaServer server = OxiaServer.start();

  @Override
  protected MetadataStore openEmptyStore() {
    return open(server.address());
  }

  @Test
  void sendsEachOperationOnlyToTheShardOfItsPartitionKey() {
    List<String> partitions = IntStream.range(0, 16).mapToObj(Integer::toString).toList();
    partitions.forEach(partition -> store.put(new Key("/p/" + partition, partition), EMPTY));
    Key from = new Key("/p/", "7");
    Key until = new Key("/p/z", "7");
    int inShard = store.scan(from, until, 100).size();
    assertThat(inShard).isBetween(1, 15);
    store.deleteRange(from, until);
    assertThat(store.get(new Key("/p/7", "7"))).isEmpty();
    assertThat(store.children("/p")).hasSize(16 - inShard);
  }

  @Test
  void cutsAScanShortAtItsLimit() throws Exception {
    int records = 100_000;
    byte[] value = new byte[200];
    URI uri = URI.create(server.address());
    // The store's own calls block, which would make this slow.
    try (AsyncOxiaClient client =
        OxiaClientBuilder.create(uri.getAuthority())
            .namespace(uri.getPath().substring(1))
            .asyncClient()
            .get()) {
      Set<PutOption> shard = Set.of(PutOption.PartitionKey(LOG.partitionKey()));
      for (int first = 0; first < records; first += 10_000) {
        CompletableFuture.allOf(
                IntStream.range(first, first + 10_000)
                    .mapToObj(i -> client.put(logKey(i, i).path(), value, shard))
                    .toArray(CompletableFuture[]::new))
            .get();
      }
    }
    try (FaultyProxy proxy = new FaultyProxy(server.address());
        MetadataStore reader = open(proxy.address())) {
      assertThat(scanLog(reader, 2))
          .extracting(MetadataStore.Entry::key)
          .containsExactly(logKey(0, 0), logKey(1, 1));
      // The whole scan gives a stream that was left running the time to show.
      assertThat(scanLog(store, Integer.MAX_VALUE)).hasSize(records);
      assertThat(proxy.replyBytes()).isBetween(1L, (long) records * value.length / 2);
    }
  }

  @Test
  void tellsAWatchOfAnotherClientsAppendsUntilItIsClosed() throws Exception {
    AtomicInteger closedHints = new AtomicInteger();
    AtomicInteger openHints = new AtomicInteger();
    Watch closed = store.watch(LOG, closedHints::incrementAndGet).orElseThrow();
    Watch open = store.watch(LOG, openHints::incrementAndGet).orElseThrow();
    try (MetadataStore writer = open(server.address())) {
      writer.append(LOG, EMPTY, 1, 1);
      await("both are told", () -> closedHints.get() > 0 && openHints.get() > 0);
      closed.close();
      int hintsAtClose = closedHints.get();
      for (int i = 0; i < 3; i++) {
        int before = openHints.get();
        writer.append(LOG, EMPTY, 1, 1);
        await("the open one is told", () -> openHints.get() > before);
      }
      assertThat(closedHints).hasValue(hintsAtClose);
    }
    store.close();
    open.close();
    closed.close();
  }

  @Test
  void keepsAThousandWatchesApart() throws Exception {
    List<Key> logs =
        IntStream.range(0, 1000)
            .mapToObj(id -> new Key(String.format(Locale.ROOT, "%020d", id), Integer.toString(id)))
            .toList();
    Set<Key> told = ConcurrentHashMap.newKeySet();
    logs.forEach(log -> assertThat(store.watch(log, () -> told.add(log))).isPresent());
    for (List<Key> grown : List.of(logs.subList(0, 500), logs)) {
      grown.parallelStream().forEach(log -> store.append(log, EMPTY, 1, 1));
      await("each is told", () -> told.containsAll(grown));
      assertThat(told).hasSameSizeAs(grown);
    }
  }

  @Test
  void refusesAWatchWithoutAPartitionKey() {
    assertThatIllegalArgumentException().isThrownBy(() -> store.watch(KEY, () -> {}));
  }

  @Test
  void removesItsOwnEphemeralRecordsWhenClosedEvenOnAnInterruptedThread() {
    Key lease = new Key("/leases/7/a", "7");
    Key takenOver = new Key("/leases/7/b", "7");
    MetadataStore holder = open(server.address());
    List.of(KEY, lease, lease, takenOver).forEach(key -> holder.putEphemeral(key, bytes("held")));
    store.put(takenOver, EMPTY);
    assertThat(store.get(lease).map(MetadataStoreContract::text)).hasValue("held");
    Thread.currentThread().interrupt();
    holder.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(store.get(KEY)).isEmpty();
    assertThat(store.get(lease)).isEmpty();
    assertThat(store.get(takenOver)).isPresent();
  }

  @Test
  void failsOnceClosed() {
    store.close();
    assertFails(UNAVAILABLE, () -> store.get(KEY), KEY.path(), "closed");
  }
}
