package dev.lakestream.internal.warehouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.ledger.BookKeeperOptions;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.verify.Verifier;
import dev.lakestream.testing.ManualClock;
import dev.lakestream.testing.TestWarehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options that put the WAL elsewhere. The BookKeeper module is not on this class path. */
class WalPlacesTest {
  private static final StreamId STREAM = StreamId.parse("orders");

  @TempDir Path folder;

  @Test
  void aWalWithItsOwnPlaceIsWrittenCompactedAndCleanedThere() {
    Map<String, String> options =
        options("main", "wal.location", folder.resolve("fast").toString());
    ManualClock clock = new ManualClock();
    clock.advance(Duration.between(clock.instant(), Instant.now()));
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options), clock);
        StreamCatalog catalog = Lakestream.open(options);
        ObjectStore fast = new LocalObjectStore(folder.resolve("fast"))) {
      catalog.createStream(STREAM, "id INT", Map.of("partitions", "1"));
      try (StreamWriter writer = catalog.openWriter(STREAM)) {
        writer.write(Message.of("{\"id\":0}".getBytes(UTF_8))).join();
      }
      StreamDescriptor stream = warehouse.streams().load(STREAM);
      try (StagedWriter writer =
          new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
        TestWarehouse.append(writer, 0, "{\"id\":1}");
        warehouse.transactions().commit(writer.prepare().orElseThrow());
      }
      assertThat(folder.resolve("main/wal")).doesNotExist();
      assertThat(fast.list("wal")).hasSize(4);
      assertThat(
              Warehouse.verify(
                      WarehouseConfig.of(options),
                      StreamSelection.matching(Pattern.compile(".*")),
                      Verifier.Depth.FULL)
                  .findings())
          .isEmpty();

      warehouse.materializer().compactAll(stream);
      for (int pass = 0; pass < 3; pass++) {
        clock.advance(Cleaner.MIN_GRACE);
        warehouse.cleaner().clean(Cleaner.MIN_GRACE, () -> false);
      }

      assertThat(fast.list("wal"))
          .extracting(ObjectStore.Listed::key)
          .containsExactly("wal/lakestream.json");
      assertThat(folder.resolve("fast/tables")).doesNotExist();
      assertThat(catalog.log(STREAM, 0).read(0, 10))
          .extracting(record -> new String(record.value(), UTF_8))
          .containsExactly("{\"id\":0}", "{\"id\":1}");
    }
  }

  @Test
  void aWalLocationThatIsMissingAddedWrongOrSharedIsRefused() {
    String fast = folder.resolve("fast").toString();
    Lakestream.open(options("apart", "wal.location", fast)).close();
    Lakestream.open(options("together")).close();

    assertRefused(options("apart"), "'wal.location' is missing");
    assertRefused(options("together", "wal.location", fast + "2"), "was set up without it");
    assertRefused(options("apart", "wal.location", fast + "2"), "does not belong");
    assertRefused(options("new", "wal.location", fast), "does not belong");
    assertThatThrownBy(
            () ->
                Warehouse.verify(
                    WarehouseConfig.of(options("apart")),
                    StreamSelection.matching(Pattern.compile(".*")),
                    Verifier.Depth.QUICK))
        .hasMessageContaining("'wal.location' is missing");
    Lakestream.open(options("new", "wal.location", fast + "3")).close();
  }

  @Test
  void aMissingModuleIsNamed() {
    assertRefused(
        options("w", "bookkeeper.uri", "zk://127.0.0.1:2181/ledgers"),
        "lakestream-bookkeeper-VERSION-bundle.jar");
  }

  @Test
  void theLatencyProfileNeedsACluster() {
    Map<String, String> latency = Map.of("wal.profile", "latency");
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options("w")));
        StreamCatalog catalog = Lakestream.open(options("w"))) {
      assertThatThrownBy(() -> catalog.createStream(STREAM, "id INT", latency))
          .hasMessageContainingAll("default.orders", "'bookkeeper.uri'", "lakestream-bookkeeper");
      catalog.createStream(STREAM, "id INT", Map.of());
      assertThatThrownBy(() -> catalog.setStreamOptions(STREAM, latency))
          .hasMessageContaining("'bookkeeper.uri'");
      assertThatThrownBy(() -> warehouse.namespaces().create("shop", latency))
          .hasMessageContainingAll("namespace shop", "'bookkeeper.uri'");
      assertThatThrownBy(() -> warehouse.namespaces().create("shop", Map.of("wal.profile", "fast")))
          .hasMessageContainingAll("'wal.profile'", "cost, latency");
    }
  }

  @Test
  void wrongBookKeeperOptionsAreRefusedWithoutConnecting() {
    String uri = "zk://127.0.0.1:2181/ledgers";
    assertRefused(options("w", "bookkeeper.uri", "127.0.0.1:2181"), "such as zk://");
    assertRefused(options("w", "bookkeeper.ack-quorum", "1"), "'bookkeeper.uri'");
    assertRefused(
        options("w", "bookkeeper.uri", uri, "bookkeeper.ack-quorum", "3"), "writes to only 2");
    assertRefused(
        options("w", "bookkeeper.uri", uri, "bookkeeper.retry-timeout", "1 h"), "5 min or less");
    assertRefused(options("w", "bookkeeper.url", uri), "Unknown option 'bookkeeper.url'");
    assertThat(
            BookKeeperOptions.of(Map.of("bookkeeper.uri", " ZK://a:1,b:2/Ledgers/ "))
                .orElseThrow()
                .uri())
        .isEqualTo("zk://a:1;b:2/Ledgers");
  }

  private Map<String, String> options(String warehouse, String... more) {
    Map<String, String> options =
        new HashMap<>(Map.of("warehouse", folder.resolve(warehouse).toString()));
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    return options;
  }

  private static void assertRefused(Map<String, String> options, String message) {
    assertThatThrownBy(() -> Lakestream.open(options).close())
        .isInstanceOf(LakestreamException.class)
        .hasMessageContaining(message);
  }
}
