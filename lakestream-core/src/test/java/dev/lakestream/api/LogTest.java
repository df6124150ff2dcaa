package dev.lakestream.api;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LogTest extends WarehouseTest {
  private StreamDescriptor stream;
  private Log log;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("events", "v BYTES", "format", "raw", "partitions", "5");
    log = warehouse.api().log(stream.id(), 0);
  }

  @Test
  void acknowledgesWithoutAFlushAndReadsBackEveryPart() {
    List<Header> headers = List.of(new Header("h", new byte[] {1}), new Header("h", null));
    try (StreamWriter writer = warehouse.api().openWriter(stream.id())) {
      Message message =
          Message.of(new byte[0], null).withHeaders(headers).withTimestamp(42).withPartition(0);
      assertThat(writer.write(message).join()).isEqualTo(new Position(0, 0));
    }
    StreamRecord record = log.read(0, 10).get(0);
    assertThat(record.key()).isEmpty();
    assertThat(record.value()).isNull();
    assertThat(record.headers()).isEqualTo(headers);
    assertThat(record.timestampMillis()).isEqualTo(42);
  }

  @Test
  @Timeout(60)
  void aCallbackMayUseItsWriterAndClosingTheCatalogFlushes() {
    StreamCatalog catalog = warehouse.api();
    StreamWriter writer = catalog.openWriter(stream.id());
    Message message = Message.of(new byte[1]).withPartition(0);
    writer.write(message).thenRun(writer::flush).thenCompose(first -> writer.write(message)).join();
    CompletableFuture<Position> last = writer.write(message);
    catalog.close();
    assertThat(last).isCompletedWithValue(new Position(0, 2));
  }

  @Test
  void keysLandWhereKafkaPutsThem() {
    Random random = new Random(1);
    Map<CompletableFuture<Position>, Integer> expected = new HashMap<>();
    try (StreamWriter writer = warehouse.api().openWriter(stream.id())) {
      for (int i = 0; i < 500; i++) {
        byte[] key = new byte[random.nextInt(20)];
        random.nextBytes(key);
        expected.put(writer.write(Message.of(key, key)), Utils.toPositive(Utils.murmur2(key)) % 5);
      }
    }
    expected.forEach(
        (position, partition) -> assertThat(position.join().partition()).isEqualTo(partition));
  }

  @Test
  void keylessRecordsStickToOnePartitionForEachFlush() {
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int flush = 0; flush < 5; flush++) {
        TestWarehouse.append(writer, RecordWriter.ANY_PARTITION, "a", "b", "c");
        writer.flush();
      }
    }
    assertThat(Offsets.latest(warehouse.storage(), stream)).containsOnly(3L);
  }

  @Test
  void aRefusedRecordLeavesTheWriterWorking() {
    try (StreamWriter writer = warehouse.api().openWriter(stream.id())) {
      Message good = Message.of(new byte[1]).withPartition(0);
      assertFails(
          INVALID, () -> writer.write(good.withPartition(5)).join(), "no partition 5", "0 to 4");
      assertFails(INVALID, () -> writer.write(good.withTimestamp(-1)).join(), "timestamp -1");
      assertFails(
          INVALID,
          () -> writer.write(Message.of(new byte[(32 << 20) + 1])).join(),
          "limit",
          "default.events");
      assertThat(writer.write(good).join().offset()).isZero();
    }
  }

  @Test
  void aReaderFollowsTheLogAndResumesFromItsPositions() {
    warehouse.write(stream, 0, "a", "b");
    Map<Integer, Long> positions;
    try (StreamReader reader = warehouse.api().openReader(stream.id())) {
      assertThat(reader.poll(Duration.ZERO))
          .extracting(StreamRecord::offset)
          .containsExactly(0L, 1L);
      assertThat(reader.poll(Duration.ZERO)).isEmpty();
      warehouse.write(stream, 3, "c");
      assertThat(reader.poll(Duration.ZERO)).extracting(StreamRecord::partition).containsExactly(3);
      positions = reader.positions();
    }
    warehouse.write(stream, 0, "d");
    try (StreamReader reader = warehouse.api().openReader(stream.id(), positions)) {
      assertThat(reader.poll(Duration.ZERO)).extracting(StreamRecord::offset).containsExactly(2L);
    }
    assertFails(
        INVALID,
        () -> warehouse.api().openReader(stream.id(), Map.of(0, 9L)),
        "no offset 9",
        "end, 3");
  }

  @Test
  void cursorsOutliveTheirHandles() {
    warehouse.write(stream, 0, "a", "b", "c", "d");
    try (Cursor cursor = log.openCursor("billing/eu 1")) {
      assertThat(cursor.read(3)).hasSize(3);
      cursor.acknowledge(1);
      assertFails(INVALID, () -> cursor.acknowledge(4), "no offset 5");
    }
    assertThat(log.listCursors()).isEqualTo(Map.of("billing/eu 1", 2L));
    try (Cursor cursor = log.openCursor("billing/eu 1")) {
      assertThat(cursor.read(9)).extracting(StreamRecord::offset).containsExactly(2L, 3L);
      cursor.seek(1);
      assertThat(cursor.read(1)).extracting(StreamRecord::offset).containsExactly(1L);
      assertThat(cursor.position()).isEqualTo(2);
    }
    log.deleteCursor("billing/eu 1");
    assertThat(log.listCursors()).isEmpty();
  }

  @Test
  void trimmingHidesRecordsFromReadersButNotFromTheTable() {
    warehouse.write(stream, 0, "a", "b", "c");
    log.trim(2);
    log.trim(1);
    assertThat(log.firstOffset()).isEqualTo(2);
    assertFails(
        DATA_LOSS,
        () -> log.read(1, 1),
        "partition 0 of stream default.events",
        "offset 1",
        "offset 2");
    assertThat(log.read(2, 5)).hasSize(1);
    warehouse.sound().materializer().compactAll(stream);
    assertThat(warehouse.tableColumn("events", "v")).hasSize(3);
  }

  @Test
  void findsOffsetsByTimeBeforeAndAfterCompaction() {
    try (StreamWriter writer = warehouse.api().openWriter(stream.id())) {
      for (long time : new long[] {10, 30, 20, 50}) {
        CompletableFuture<Position> unused =
            writer.write(Message.of(new byte[1]).withPartition(0).withTimestamp(time));
        writer.flush();
      }
    }
    for (int round = 0; round < 2; round++) {
      assertThat(LongStream.of(0, 15, 31, 51).mapToObj(log::findOffset))
          .containsExactly(
              OptionalLong.of(0), OptionalLong.of(1), OptionalLong.of(3), OptionalLong.empty());
      warehouse.sound().materializer().compactAll(stream);
    }
  }
}
