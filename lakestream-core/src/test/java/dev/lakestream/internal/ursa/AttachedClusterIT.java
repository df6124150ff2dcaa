package dev.lakestream.internal.ursa;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.testing.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.index.IndexValue;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.wal.WalObject;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.servers.OxiaServer;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttachedClusterIT {
  private static final StreamId ORDERS = new StreamId("default", "orders.eu");

  private UrsaCluster cluster;
  private StreamCatalog catalog;

  @BeforeEach
  void attach() {
    cluster = new UrsaCluster();
    cluster.createTopic(
        "orders.eu",
        "B".repeat(22),
        List.of(7L, 9L),
        Map.of("lakestream.kafka.source.revision", "20"));
    catalog = Lakestream.open(cluster.options());
  }

  @AfterEach
  void detach() {
    if (catalog != null) {
      catalog.close();
      cluster.close();
    }
  }

  private static void write(StreamCatalog catalog, StreamId stream, int count) {
    try (StreamWriter writer = catalog.openWriter(stream)) {
      for (int i = 0; i < count; i++) {
        CompletableFuture<Position> unused =
            writer.write(Message.of(new byte[1000]).withPartition(0).withTimestamp(i));
      }
    }
  }

  /**
   * The batches of a log's last append, found as a broker finds them and parsed by Kafka's classes.
   */
  private List<MutableRecordBatch> lastAppend(long logId) {
    MetadataStore.Entry last =
        cluster
            .storage
            .floor(new IndexKey(logId, Long.MAX_VALUE, Long.MAX_VALUE).toKey())
            .orElseThrow();
    byte[] object = cluster.wal.get(IndexValue.parse(last.value()).location());
    List<MutableRecordBatch> batches = new ArrayList<>();
    for (WalObject.EntryRange entry : WalObject.locate(object, logId)) {
      MemoryRecords records =
          MemoryRecords.readableRecords(
              ByteBuffer.wrap(object, entry.position(), entry.length()).slice());
      assertThat(records.validBytes()).isEqualTo(entry.length());
      int count = 0;
      for (MutableRecordBatch batch : records.batches()) {
        batch.ensureValid();
        assertThat(batch.baseOffset()).isZero();
        assertThat(batch.lastOffset() + 1).isEqualTo((long) batch.countOrNull());
        assertThat(batch.isTransactional() || batch.isControlBatch() || batch.hasProducerId())
            .isFalse();
        assertThat(batch)
            .hasSize(batch.countOrNull())
            .allSatisfy(record -> assertThat(record.valueSize()).isEqualTo(1000));
        count += batch.countOrNull();
        batches.add(batch);
      }
      assertThat(count).isEqualTo(entry.recordCount());
    }
    return batches;
  }

  @Test
  void listsLiveTopicsUnderTheirKafkaNames() {
    cluster.createTopic(
        "orders.eu", "Z".repeat(22), List.of(3L), Map.of("lakestream.kafka.source.revision", "5"));
    cluster.createTopic("orders", "C".repeat(22), List.of(11L), Map.of());
    cluster.catalog.put(
        Key.of("/admin/streams/default/half-made"),
        "{\"partitions\":1,\"_provisioning\":true,\"_provisioningState\":\"PROVISIONING\"}"
            .getBytes(UTF_8));
    assertThat(catalog.listStreams("default"))
        .extracting(StreamId::name)
        .containsExactly("orders", "orders.eu");
    assertThat(catalog.loadStream(ORDERS).partitionCount()).isEqualTo(2);
    assertFails(
        NOT_FOUND, () -> catalog.loadStream(StreamId.parse("order")), "default.order", "diskless");
  }

  @Test
  void appendsBatchesThatKafkaAcceptsAndLeavesNoLease() {
    write(catalog, ORDERS, 1200);
    assertThat(lastAppend(7))
        .isNotEmpty()
        .allMatch(batch -> batch.timestampType() == TimestampType.CREATE_TIME);
    assertThat(catalog.log(ORDERS, 0).read(0, 2000)).hasSize(1200);
    assertThat(cluster.leases(7)).isEmpty();
  }

  @Test
  void stampsAndDatesAsTheClusterDoes() {
    cluster.createTopic(
        "audit", "D".repeat(22), List.of(12L), Map.of("message.timestamp.type", "LogAppendTime"));
    Map<String, String> options = cluster.options();
    options.put("ursa.time-zone", "Pacific/Kiritimati");
    long before = System.currentTimeMillis();
    try (StreamCatalog zoned = Lakestream.open(options)) {
      write(zoned, StreamId.parse("audit"), 1);
    }
    assertThat(lastAppend(12))
        .singleElement()
        .satisfies(
            batch -> {
              assertThat(batch.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
              assertThat(batch.maxTimestamp()).isBetween(before, System.currentTimeMillis());
            });
    LocalDateTime dated =
        LocalDateTime.parse(
            cluster.wal.list("").get(0).key().substring(0, 19),
            DateTimeFormatter.ofPattern("yyyy/MM/dd/HH/mm/ss"));
    assertThat(dated.toInstant(ZoneOffset.ofHours(14)).toEpochMilli())
        .isBetween(before - 1000, System.currentTimeMillis());
  }

  @Test
  void refusesToDateObjectsInAnotherZoneThanTheBrokers() {
    String location =
        DateTimeFormatter.ofPattern("yyyy/MM/dd/HH/mm/ss/")
                .format(Instant.now().atZone(ZoneId.of("Asia/Tokyo")))
            + "x";
    IndexValue brokers =
        new IndexValue(
            location, IndexValue.FileType.RAW, true, 1, 1, 1, -1, 1, List.of(), Map.of());
    cluster.storage.append(IndexKey.sequence(7), brokers.toBytes(), 1, 1);
    assertFails(
        INVALID, () -> write(catalog, ORDERS, 1), "minutes from time zone UTC", "ursa.time-zone");

    Map<String, String> options = cluster.options();
    options.put("ursa.time-zone", "Asia/Tokyo");
    try (StreamCatalog zoned = Lakestream.open(options)) {
      write(zoned, ORDERS, 1);
    }
    assertThat(catalog.log(ORDERS, 0).endOffset()).isEqualTo(2);
  }

  @Test
  void takesItsLeaseBeforeItReadsTheFenceAndHoldsItThroughThePut() {
    List<String> steps = new CopyOnWriteArrayList<>();
    MetadataStore watched =
        new ForwardingMetadataStore(cluster.storage) {
          @Override
          public Optional<Entry> get(Key key) {
            steps.add("fence read, leases: " + cluster.leases(7).size());
            return super.get(key);
          }

          @Override
          public Entry append(Key prefix, byte[] value, long... deltas) {
            steps.add("put, leases: " + cluster.leases(7).size());
            return super.append(prefix, value, deltas);
          }
        };
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      Storage real = warehouse.storage();
      Storage storage =
          new Storage(
              real.objects(), watched, real.clock(), real.ids(), real.executor(), real.sleeper());
      try (WalWriter writer =
          WalWriter.direct(storage, warehouse.streams().load(ORDERS), Duration.ofHours(1))) {
        TestWarehouse.append(writer, 0, "a");
        writer.flush();
      }
    }
    assertThat(steps).containsExactly("fence read, leases: 1", "put, leases: 1");
  }

  @Test
  void aFencedLogTakesNoAppend() {
    cluster.fence(7);
    assertFails(NOT_FOUND, () -> write(catalog, ORDERS, 1), "orders.eu", "dropped");
    assertThat(catalog.log(ORDERS, 0).endOffset()).isZero();
    assertThat(cluster.leases(7)).isEmpty();
  }

  @Test
  void aResentPutIsADuplicateToUsAsItIsToKafkaConsumers() {
    write(catalog, ORDERS, 1);
    MetadataStore.Entry first = cluster.storage.higher(new IndexKey(7, 0, 0).toKey()).orElseThrow();
    cluster.storage.append(
        IndexKey.sequence(7), first.value(), 1, IndexValue.parse(first.value()).payloadBytes());
    assertThat(catalog.log(ORDERS, 0).read(0, 9)).hasSize(2);
  }

  @Test
  void refusesWhatWouldChangeTheCluster() {
    write(catalog, ORDERS, 2);
    try (Warehouse warehouse = Warehouse.open(WarehouseConfig.of(cluster.options()))) {
      List<Runnable> changes =
          List.of(
              () -> catalog.createNamespace("shop", Map.of()),
              () -> catalog.replaceNamespaceProperties("default", Map.of()),
              () -> catalog.dropNamespace("default"),
              () -> catalog.createStream(StreamId.parse("more"), "id INT", Map.of()),
              () -> catalog.setStreamOptions(ORDERS, Map.of("partitions", "3")),
              () -> catalog.dropStream(ORDERS),
              () -> catalog.log(ORDERS, 0).trim(1),
              () -> catalog.log(ORDERS, 0).openCursor("c").acknowledge(0),
              () -> warehouse.materializer().compactAll(warehouse.streams().load(ORDERS)),
              () -> warehouse.cleaner().clean(Duration.ofHours(1), () -> false),
              () ->
                  new StagedWriter(
                          warehouse.storage(),
                          warehouse.streams().load(ORDERS),
                          UUID.randomUUID(),
                          0)
                      .close());
      changes.forEach(change -> assertFails(INVALID, change, "Cannot", "attached"));
    }
    assertThat(catalog.log(ORDERS, 0).read(0, 9)).hasSize(2);
  }

  @Test
  void aWarehouseIsOwnedOrAttachedButNeverBoth(@TempDir Path folder) {
    assertFails(
        INVALID,
        () ->
            Lakestream.open(
                Map.of(
                    "warehouse", folder.toString(), "metadata", cluster.options().get("metadata"))),
        "Ursa cluster's streams",
        "'attached'");

    Map<String, String> owned =
        new HashMap<>(
            Map.of("warehouse", folder.toString(), "metadata", OxiaServer.shared().newNamespace()));
    Lakestream.open(owned).close();
    owned.put("mode", "attached");
    assertFails(INVALID, () -> Lakestream.open(owned), "owned warehouse", "'mode'");
  }
}
