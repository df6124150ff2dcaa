package dev.lakestream.bookkeeper.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamReader;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.verify.Verifier;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.module.internal.Bookies;
import dev.lakestream.module.internal.ModuleException;
import dev.lakestream.module.internal.ModuleException.Kind;
import dev.lakestream.testing.ManualClock;
import dev.lakestream.testing.servers.BookKeeperCluster;
import dev.lakestream.testing.servers.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.bookkeeper.client.BookKeeper;
import org.apache.bookkeeper.client.BookKeeperAdmin;
import org.apache.bookkeeper.conf.ClientConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The latency profile on three real bookies. */
class RealBookiesTest {
  private static final StreamId STREAM = StreamId.parse("orders");

  private static BookKeeperCluster cluster;
  private static BookKeeper client;

  @TempDir Path folder;

  @BeforeAll
  static void startCluster(@TempDir Path data) throws Exception {
    cluster = new BookKeeperCluster(data, 3, BookKeeperCluster.QUICK_START, Map.of());
    client = new BookKeeper(new ClientConfiguration().setMetadataServiceUri(cluster.uri()));
  }

  @AfterAll
  static void stopCluster() throws Exception {
    client.close();
    cluster.close();
  }

  @BeforeEach
  void reviveBookies() {
    cluster.startAll();
  }

  @Test
  void recordsOfEverySizeAreReadBackAndTheirLedgersGoOnceCompacted() throws Exception {
    Set<Long> others = ledgerIds();
    ManualClock clock = new ManualClock();
    clock.advance(Duration.between(clock.instant(), Instant.now()));
    Random random = new Random(1);
    List<byte[]> values = new ArrayList<>();
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(options()), clock);
        StreamCatalog catalog = create()) {
      try (StreamWriter writer = catalog.openWriter(STREAM)) {
        // The last is larger than BookKeeper's largest entry.
        for (int size : new int[] {0, 1, 65_000, 65_536, 200_000, 12 << 20}) {
          byte[] value = new byte[size];
          random.nextBytes(value);
          values.add(value);
          writer.write(Message.of(value)).join();
        }
      }
      assertThat(warehouse.storage().objects().list("wal")).isEmpty();
      assertThat(ledgerIds()).hasSize(others.size() + 1);
      assertThat(read(catalog)).extracting(StreamRecord::value).containsExactlyElementsOf(values);
      assertThat(
              warehouse
                  .verifier()
                  .verify(StreamSelection.matching(Pattern.compile(".*")), Verifier.Depth.FULL)
                  .findings())
          .isEmpty();

      clean(warehouse, clock);
      assertThat(ledgerIds()).hasSize(others.size() + 1);
      warehouse.materializer().compactAll(warehouse.streams().load(STREAM));
      clean(warehouse, clock);

      assertThat(ledgerIds()).isEqualTo(others);
      assertThat(read(catalog)).extracting(StreamRecord::value).containsExactlyElementsOf(values);
    }
  }

  @Test
  void killingOneOfThreeBookiesLosesNothingAndStopsNobody() throws Exception {
    Set<Long> others = ledgerIds();
    List<CompletableFuture<Position>> positions = new ArrayList<>();
    try (StreamCatalog catalog = create();
        StreamWriter writer = catalog.openWriter(STREAM);
        StreamReader tail = catalog.openReader(STREAM)) {
      List<StreamRecord> tailed = new ArrayList<>();
      for (int i = 0; i < 20_000; i++) {
        positions.add(writer.write(numbered(i)));
        if (i % 100 == 99) {
          positions.get(i - 50).join();
          tailed.addAll(tail.poll(Duration.ZERO));
        }
        if (i == 10_020) {
          cluster.kill(bookieOfLedgerNotIn(others));
        }
      }
      writer.flush();
      while (tailed.size() < positions.size()) {
        tailed.addAll(tail.poll(Duration.ofSeconds(1)));
      }
      assertNumbered(tailed, 20_000);
    }

    assertThat(positions)
        .extracting(position -> position.join().offset())
        .isEqualTo(LongStream.range(0, 20_000).boxed().toList());
    try (StreamCatalog later = Lakestream.open(options())) {
      assertNumbered(read(later), 20_000);
    }
  }

  @Test
  void withTooFewBookiesAWriteFailsClearlyAndAPatientOneOutlastsTheOutage() throws Exception {
    try (StreamCatalog patient = create("bookkeeper.retry-timeout", "5 min");
        StreamCatalog hasty = Lakestream.open(options("bookkeeper.retry-timeout", "1 s"));
        StreamWriter writer = patient.openWriter(STREAM)) {
      writer.write(numbered(0)).join();
      IntStream.range(0, 3).forEach(cluster::kill);

      CompletableFuture<Position> waiting = writer.write(numbered(1));
      assertThatThrownBy(
              () -> {
                try (StreamWriter doomed = hasty.openWriter(STREAM)) {
                  var unused = doomed.write(numbered(-1));
                }
              })
          .hasMessageContainingAll(
              "default.orders",
              cluster.uri(),
              "bookies",
              "bookkeeper.retry-timeout",
              "wal.profile");
      assertThatThrownBy(() -> read(hasty))
          .isInstanceOfSatisfying(
              LakestreamException.class,
              e -> assertThat(e.kind()).isEqualTo(LakestreamException.Kind.UNAVAILABLE))
          .hasMessageContaining(cluster.uri());
      assertThat(waiting).isNotDone();

      cluster.startAll();
      assertThat(waiting.join().offset()).isEqualTo(1);
      assertNumbered(read(patient), 2);
    }
  }

  @Test
  void somebodyElsesLedgerIsNeitherReadNorDeleted() throws Exception {
    try (Bookies bookies =
        new Provider().connect(new Bookies.Settings(cluster.uri(), 3, 2, false))) {
      Bookies.Ledger ledger = bookies.create("theirs");
      ledger.append(new byte[] {1, 2, 3}, 2);

      assertThatThrownBy(() -> bookies.read(ledger.id(), "ours", 0, 0))
          .hasMessageContaining("bookkeeper.uri");
      assertThatThrownBy(() -> bookies.delete(ledger.id(), "ours"))
          .hasMessageContaining("somebody else's");

      assertThat(bookies.read(ledger.id(), "theirs", 0, 1)).containsExactly(1, 2, 3);
      assertThat(client.getLedgerMetadata(ledger.id()).join())
          .returns(3, metadata -> metadata.getWriteQuorumSize())
          .returns(2, metadata -> metadata.getAckQuorumSize());
      bookies.delete(ledger.id(), "theirs");
      bookies.delete(ledger.id(), "theirs");
      assertThatThrownBy(() -> bookies.read(ledger.id(), "theirs", 0, 0))
          .isInstanceOfSatisfying(
              ModuleException.class, e -> assertThat(e.kind()).isEqualTo(Kind.NOT_FOUND));
    }
  }

  @Test
  void tlsReachesOnlyABookieThatTheJvmTrusts(@TempDir Path data) throws Exception {
    Path keys = data.resolve("keys.p12");
    Path password = Files.writeString(data.resolve("password"), "password");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                keys.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -keyalg EC -dname CN=bookie -ext san=ip:127.0.0.1,dns:localhost -storepass password"
                .split(" ")));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    Map<String, String> tls = new HashMap<>();
    tls.put("tlsProviderFactoryClass", "org.apache.bookkeeper.tls.TLSContextFactory");
    tls.put("tlsProvider", "JDK");
    tls.put("tlsClientAuthentication", "true");
    for (String store : List.of("tlsKeyStore", "tlsTrustStore")) {
      tls.putAll(
          Map.of(
              store,
              keys.toString(),
              store + "Type",
              "PKCS12",
              store + "PasswordPath",
              password.toString()));
    }
    char[] secret = Files.readString(password).toCharArray();
    KeyStore store = KeyStore.getInstance(keys.toFile(), secret);
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(store, secret);
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    SSLContext distrustful = SSLContext.getDefault();
    SSLContext.setDefault(context);

    try (BookKeeperCluster secure =
            new BookKeeperCluster(data, 1, BookKeeperCluster.QUICK_START, tls);
        Bookies with = new Provider().connect(new Bookies.Settings(secure.uri(), 1, 1, true));
        Bookies later = new Provider().connect(new Bookies.Settings(secure.uri(), 1, 1, true))) {
      Bookies.Ledger ledger = with.create("token");
      ledger.append(new byte[] {7}, 1);

      assertThat(with.read(ledger.id(), "token", 0, 0)).containsExactly(7);
      SSLContext.setDefault(distrustful);
      assertThatThrownBy(() -> later.read(ledger.id(), "token", 0, 0))
          .isInstanceOf(ModuleException.class);
    }
  }

  @Test
  void aWrongAddressIsRefusedByName() {
    String nobody = "zk://127.0.0.1:" + TestServers.freePorts(1).get(0) + "/ledgers";
    assertThatThrownBy(() -> create("bookkeeper.uri", nobody))
        .hasMessageContainingAll("wal.profile", "default.orders", nobody, "ZooKeeper");
    assertThatThrownBy(() -> create("bookkeeper.uri", cluster.uri() + "/wrong/path"))
        .hasMessageContainingAll("/wrong/path", "bookkeeper.uri");
  }

  private Map<String, String> options(String... more) {
    Map<String, String> options =
        new HashMap<>(Map.of("warehouse", folder.toString(), "bookkeeper.uri", cluster.uri()));
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    return options;
  }

  private StreamCatalog create(String... more) {
    StreamCatalog catalog = Lakestream.open(options(more));
    try {
      catalog.createStream(
          STREAM,
          "payload BYTES",
          Map.of(
              "partitions",
              "1",
              "format",
              "raw",
              "table.formats",
              "none",
              "wal.profile",
              "latency"));
      return catalog;
    } catch (RuntimeException e) {
      catalog.close();
      throw e;
    }
  }

  private static Message numbered(int number) {
    return Message.of(Integer.toString(number).getBytes(UTF_8));
  }

  private static List<StreamRecord> read(StreamCatalog catalog) {
    List<StreamRecord> records = new ArrayList<>();
    try (StreamReader reader = catalog.openReader(STREAM)) {
      while (records.addAll(reader.poll(Duration.ZERO))) {}
    }
    return records;
  }

  private static void assertNumbered(List<StreamRecord> records, int count) {
    assertThat(
            records.stream()
                .map(record -> record.offset() + "=" + new String(record.value(), UTF_8))
                .toList())
        .isEqualTo(IntStream.range(0, count).mapToObj(i -> i + "=" + i).toList());
  }

  private static void clean(Warehouse warehouse, ManualClock clock) {
    for (int pass = 0; pass < 3; pass++) {
      assertThat(warehouse.cleaner().clean(Cleaner.MIN_GRACE, () -> false).failures()).isEmpty();
      clock.advance(Cleaner.MIN_GRACE);
    }
  }

  private static Set<Long> ledgerIds() throws IOException {
    Set<Long> ids = new HashSet<>();
    new BookKeeperAdmin(client).listLedgers().forEach(ids::add);
    return ids;
  }

  private static int bookieOfLedgerNotIn(Set<Long> others) throws IOException {
    long ledger = ledgerIds().stream().filter(id -> !others.contains(id)).findAny().orElseThrow();
    String address =
        client
            .getLedgerMetadata(ledger)
            .join()
            .getAllEnsembles()
            .lastEntry()
            .getValue()
            .get(0)
            .toString();
    return IntStream.range(0, cluster.size())
        .filter(bookie -> address.endsWith(":" + cluster.port(bookie)))
        .findAny()
        .orElseThrow();
  }
}
