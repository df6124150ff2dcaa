package dev.lakestream.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Position;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.store.CountedStores;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.wal.WalEntry;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WalWriterTest extends WarehouseTest {
  private StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("events", "v STRING", "format", "raw", "partitions", "1");
  }

  private WalWriter writer(Warehouse through) {
    return WalWriter.direct(through.storage(), stream, Duration.ofHours(1));
  }

  private static long acknowledge(WalWriter writer, String value) {
    CompletableFuture<Position> position =
        writer.appendAcknowledged(0, 1, null, value.getBytes(UTF_8), List.of(), Runnable::run);
    writer.flush();
    return position.join().offset();
  }

  @Test
  void aResentPutIsReadOnceAndAcknowledgedAtItsFirstOffset() {
    Warehouse resending =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry append(Key prefix, byte[] value, long... deltas) {
                    super.append(prefix, value, deltas);
                    return super.append(prefix, value, deltas);
                  }
                });
    try (WalWriter writer = writer(resending)) {
      assertThat(acknowledge(writer, "a")).isZero();
      assertThat(acknowledge(writer, "b")).isEqualTo(2);
    }
    assertThat(warehouse.values(stream, 0)).containsExactly("a", "b");
    assertThat(warehouse.api().log(stream.id(), 0).read(1, 9))
        .extracting(StreamRecord::offset)
        .containsExactly(2L);
  }

  @Test
  void aCopyThatArrivesAfterCompactionIsStillVoid() {
    warehouse.write(stream, 0, "a");
    IndexRecord original = warehouse.indexRecords(stream, 0).get(0);
    warehouse.write(stream, 0, "b");
    warehouse.sound().materializer().compactAll(stream);

    warehouse
        .storage()
        .metadata()
        .append(
            IndexKey.sequence(stream.log(0).logId()),
            original.value().toBytes(),
            1,
            original.value().payloadBytes());
    assertThat(warehouse.values(stream, 0)).containsExactly("a", "b");
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.values(stream, 0)).containsExactly("a", "b");
    assertThat(warehouse.tableColumn("events", "v")).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aPutPastItsDeadlineIsVoidAndTheWriterStartsAgain() {
    AtomicBoolean stall = new AtomicBoolean(true);
    Warehouse stalling =
        warehouse.throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry append(Key prefix, byte[] value, long... deltas) {
                    if (stall.getAndSet(false)) {
                      warehouse.clock.advance(Duration.ofMinutes(11));
                    }
                    return super.append(prefix, value, deltas);
                  }
                });
    try (WalWriter writer = writer(stalling)) {
      assertThat(acknowledge(writer, "a")).isEqualTo(1);
    }
    assertThat(warehouse.indexRecords(stream, 0))
        .extracting(IndexRecord::isLate)
        .containsExactly(true, false);
    assertThat(warehouse.values(stream, 0)).containsExactly("a");
  }

  @Test
  @Timeout(60)
  void uploadsRunSideBySideThenHoldTheCallerBackAndKeepTheirOrder() throws Exception {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    AtomicInteger started = new AtomicInteger();
    Warehouse slow =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    started.incrementAndGet();
                    gate.join();
                    super.put(key, content);
                  }
                });
    AtomicInteger appended = new AtomicInteger();
    try (WalWriter writer = writer(slow)) {
      Thread producer =
          new Thread(
              () -> {
                byte[] value = new byte[1 << 20];
                new Random(1).nextBytes(value);
                for (int i = 0; i < 60; i++) {
                  writer.append(0, i, null, 0, value, value.length, List.of());
                  appended.incrementAndGet();
                }
              });
      producer.start();
      while (started.get() < 4 || producer.getState() != Thread.State.WAITING) {
        Thread.sleep(10);
      }
      assertThat(started).hasValue(4);
      assertThat(appended).hasValueLessThanOrEqualTo(40);
      gate.complete(null);
      producer.join();
      writer.flush();
    }
    assertThat(warehouse.records(stream, 0).stream().map(StreamRecord::timestampMillis).toList())
        .isEqualTo(LongStream.range(0, 60).boxed().toList());
  }

  @Test
  @Timeout(60)
  void aFlushDoesNotWaitForWhatOthersAppendAfterIt() throws InterruptedException {
    List<CompletableFuture<Void>> uploads = new CopyOnWriteArrayList<>();
    Destination held =
        sections -> {
          uploads.add(new CompletableFuture<>());
          return uploads.get(uploads.size() - 1);
        };
    try (WalWriter writer = new WalWriter(warehouse.storage(), stream, held, null)) {
      List<Thread> flushes = new ArrayList<>();
      for (String value : List.of("a", "b")) {
        TestWarehouse.append(writer, 0, value);
        flushes.add(new Thread(writer::flush));
        flushes.get(flushes.size() - 1).start();
        while (uploads.size() < flushes.size()) {
          Thread.sleep(5);
        }
      }
      uploads.get(0).complete(null);
      flushes.get(0).join();
      assertThat(flushes.get(1).isAlive()).isTrue();
      uploads.get(1).complete(null);
      flushes.get(1).join();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Timeout(60)
  void theFenceAndTheFloorAreFetchedBesideTheUpload(boolean staged) {
    CompletableFuture<Void> uploading = new CompletableFuture<>();
    CompletableFuture<Void> fenceAsked = new CompletableFuture<>();
    CompletableFuture<Void> floorAsked = new CompletableFuture<>();
    Storage storage =
        warehouse
            .storage()
            .withObjects(
                new ForwardingObjectStore(warehouse.storage().objects()) {
                  @Override
                  public void put(String key, byte[] content) {
                    uploading.complete(null);
                    CompletableFuture.allOf(fenceAsked, floorAsked).join();
                    super.put(key, content);
                  }
                })
            .withMetadata(
                new ForwardingMetadataStore(warehouse.storage().metadata()) {
                  @Override
                  public Optional<Entry> get(Key key) {
                    if (key.path().contains("fences")) {
                      uploading.join();
                      fenceAsked.complete(null);
                    }
                    return super.get(key);
                  }

                  @Override
                  public Optional<Entry> floor(Key key) {
                    floorAsked.complete(null);
                    return super.floor(key);
                  }
                });
    try (RecordWriter writer =
        staged
            ? new StagedWriter(storage, stream, UUID.randomUUID(), 0)
            : WalWriter.direct(storage, stream, Duration.ofHours(1))) {
      TestWarehouse.append(writer, 0, "a");
      if (writer instanceof StagedWriter transaction) {
        warehouse.sound().transactions().commit(transaction.prepare().orElseThrow());
      }
      writer.flush();
    }
    assertThat(warehouse.values(stream, 0)).containsExactly("a");
  }

  @Test
  void aBusyLogCostsOnePutAndTwoMetadataRequestsAndAnIdleOneNothing() {
    AtomicInteger puts = new AtomicInteger();
    AtomicInteger metadata = new AtomicInteger();
    Storage counted =
        CountedStores.of(warehouse.storage(), puts::incrementAndGet, metadata::incrementAndGet);
    try (WalWriter writer = WalWriter.direct(counted, stream, Duration.ofHours(1));
        StagedWriter staged = new StagedWriter(counted, stream, UUID.randomUUID(), 0)) {
      writer.flush();
      assertThat(staged.prepare()).isEmpty();
      assertThat(puts.get() + metadata.get()).isZero();

      for (int i = 0; i < 10; i++) {
        acknowledge(writer, "a");
        writer.flush();
      }
    }
    assertThat(puts).hasValue(10);
    assertThat(metadata)
        .as("with the first floor, and the stream's and its namespace's profile")
        .hasValue(23);
  }

  @Test
  void anObjectOfManyPartitionsGrowsUpToALimit() {
    StreamDescriptor wide =
        warehouse.create(
            "wide", "v BYTES", "format", "raw", "partitions", "2000", "table.formats", "none");
    ObjectBuffer buffer = new ObjectBuffer(wide);
    byte[] value = new byte[1024];
    Random noise = new Random(2);
    int records = 0;
    while (!buffer.isFull()) {
      noise.nextBytes(value);
      buffer.append(records++ % 2000, 0, null, 0, value, value.length, List.of());
    }
    List<PendingSection> sections = buffer.seal();

    assertThat(records / 1024).as("MiB").isBetween(31, 48);
    assertThat(
            sections.stream()
                .flatMap(section -> section.entries.stream())
                .mapToInt(WalEntry::recordCount)
                .sum())
        .isEqualTo(records);
  }

  @Test
  void bytesGetTheKeyThatTheirRowWouldGet() {
    StreamDescriptor keyed =
        warehouse.create("keyed", "note STRING, id INT", "key.fields", "id", "partitions", "1");
    RowEncoder encoder = new RowEncoder(keyed);
    byte[] key = encoder.keyOf("{ \"id\": \"7\" }".getBytes(UTF_8));
    assertThat(encoder.keyOf("not JSON".getBytes(UTF_8))).isNull();
    encoder.row().field(0).appendNull();
    ((LongVector) encoder.row().field(1)).append(7);
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), keyed, Duration.ofHours(1))) {
      encoder.writeRow(writer, 0, 1, List.of());
      writer.flush();
    }
    assertThat(warehouse.records(keyed, 0).get(0).key())
        .isEqualTo(key)
        .asString(UTF_8)
        .isEqualTo("{\"id\":7}");
  }

  @Test
  void nothingOvertakesARecordThatCouldNotBeStored() {
    AtomicBoolean down = new AtomicBoolean();
    Warehouse failing =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public void put(String key, byte[] content) {
                    if (down.get()) {
                      throw UNAVAILABLE.error("disk full");
                    }
                    super.put(key, content);
                  }
                });
    try (WalWriter writer = writer(failing)) {
      acknowledge(writer, "a");
      down.set(true);
      assertFails(UNAVAILABLE, () -> acknowledge(writer, "b"), "disk full");
      down.set(false);
      assertFails(UNAVAILABLE, () -> acknowledge(writer, "c"), "disk full");
    }
    assertThat(warehouse.values(stream, 0)).containsExactly("a");
  }
}
