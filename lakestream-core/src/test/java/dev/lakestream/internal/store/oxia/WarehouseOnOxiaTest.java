package dev.lakestream.internal.store.oxia;

import static dev.lakestream.internal.store.oxia.OxiaFixtures.await;
import static dev.lakestream.internal.store.oxia.OxiaFixtures.open;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.clean.Cleaned;
import dev.lakestream.internal.facade.WarehouseCatalog;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import dev.lakestream.testing.servers.FaultyProxy;
import dev.lakestream.testing.servers.OxiaServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The write, commit, compaction and read protocols, through Oxia's client. */
class WarehouseOnOxiaTest extends WarehouseTest {
  private static final int PARTITIONS = 3;
  private static final int ROUNDS = 10;

  private final OxiaServer server = OxiaServer.start();
  private final MetadataStore oxia = open(server.address());
  private Warehouse lake;
  private StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    // Unties the folder from the embedded metadata store.
    warehouse.storage().objects().delete("lakestream.json");
    lake = warehouse.throughMetadata(embedded -> oxia);
    Map<String, String> options = Map.of("format", "raw", "partitions", "" + PARTITIONS);
    stream = lake.streams().create(StreamId.parse("events"), StreamSpec.of("v STRING", options));
  }

  @AfterEach
  void closeOxia() {
    try (server) {
      oxia.close();
    }
  }

  @Test
  void racingWritersCommittersAndCompactorsLeaveEachRecordOnceAndInOrder() throws Exception {
    Race.run(
        6,
        actor -> {
          try (MetadataStore client = open(server.address())) {
            Warehouse own = warehouse.throughMetadata(embedded -> client);
            for (int round = 0; round < ROUNDS; round++) {
              switch (actor / 2) {
                case 0 -> write(own, actor + ":" + round);
                case 1 -> own.transactions().commit(stage(own, actor + ":" + round));
                default -> own.materializer().compactAll(stream);
              }
            }
          }
          return actor;
        });
    List<List<String>> written = IntStream.range(0, PARTITIONS).mapToObj(this::values).toList();
    for (List<String> partition : written) {
      assertThat(partition).hasSize(4 * ROUNDS);
      for (String writer : List.of("0:", "1:", "2:", "3:")) {
        assertThat(partition.stream().filter(value -> value.startsWith(writer)))
            .isEqualTo(IntStream.range(0, ROUNDS).mapToObj(round -> writer + round).toList());
      }
    }
    lake.materializer().compactAll(stream);
    assertThat(index().records(0, LogIndex.UNBOUNDED)).allMatch(one -> one.compacted() != null);
    assertThat(IntStream.range(0, PARTITIONS).mapToObj(this::values)).isEqualTo(written);
    assertThat(warehouse.tableColumn("events", "v"))
        .containsExactlyInAnyOrderElementsOf(written.stream().flatMap(List::stream).toList());
  }

  @Test
  void aRecordThatTheClientSendsTwiceIsReadOnce() throws Exception {
    try (FaultyProxy proxy = new FaultyProxy(server.address());
        MetadataStore client = open(proxy.address())) {
      MetadataStore losingAppendReplies =
          new ForwardingMetadataStore(client) {
            @Override
            public Entry append(Key prefix, byte[] value, long... deltas) {
              proxy.dropReplies();
              return super.append(prefix, value, deltas);
            }
          };
      Warehouse own = warehouse.throughMetadata(embedded -> losingAppendReplies);
      try (WalWriter writer = WalWriter.direct(own.storage(), stream, Duration.ofHours(1))) {
        TestWarehouse.append(writer, 0, "a", "b");
        CompletableFuture<Void> flushed = CompletableFuture.runAsync(writer::flush);
        await("the first copy lands", () -> index().fetchEndOffset() == 2);
        proxy.cutConnections();
        flushed.get();
      }
    }
    assertThat(index().fetchEndOffset()).isEqualTo(4);
    assertThat(values(0)).containsExactly("a", "b");
    lake.materializer().compactAll(stream);
    assertThat(values(0)).containsExactly("a", "b");
    assertThat(warehouse.tableColumn("events", "v")).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void theCleanerDeletesWhatIsCompactedOrDroppedAndNothingElse() {
    write(lake, "a");
    lake.transactions().commit(stage(lake, "b"));
    lake.materializer().compactAll(stream);
    write(lake, "c");
    cleanTwice();
    write(lake, "d");
    assertThat(lake.storage().objects().list("wal")).hasSize(2);
    assertThat(values(1)).containsExactly("a", "b", "c", "d");

    lake.streams().drop(stream.id());
    cleanTwice();
    assertThat(index().findLast()).isEmpty();
    assertThat(lake.storage().objects().list("wal")).isEmpty();
    assertThat(lake.storage().objects().list("tables")).isEmpty();
  }

  private void cleanTwice() {
    for (int pass = 0; pass < 2; pass++) {
      warehouse.clock.advance(Duration.ofHours(1));
      Cleaned cleaned = lake.cleaner().clean(Duration.ofHours(1), () -> false);
      assertThat(cleaned.failures()).isEmpty();
      assertThat(cleaned.sharedFailures()).isEmpty();
    }
  }

  private void write(Warehouse own, String value) {
    try (WalWriter writer = WalWriter.direct(own.storage(), stream, Duration.ofHours(1))) {
      IntStream.range(0, PARTITIONS).forEach(p -> TestWarehouse.append(writer, p, value));
      writer.flush();
    }
  }

  private PreparedCommit stage(Warehouse own, String value) {
    try (StagedWriter writer = new StagedWriter(own.storage(), stream, UUID.randomUUID(), 0)) {
      IntStream.range(0, PARTITIONS).forEach(p -> TestWarehouse.append(writer, p, value));
      return writer.prepare().orElseThrow();
    }
  }

  private LogIndex index() {
    return new LogIndex(lake.storage(), stream.log(0));
  }

  private List<String> values(int partition) {
    return new WarehouseCatalog(lake)
        .log(stream.id(), partition).read(0, Integer.MAX_VALUE).stream()
            .map(record -> new String(record.value(), UTF_8))
            .toList();
  }
}
