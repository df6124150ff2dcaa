package dev.lakestream.internal.read;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.write.KeyPartitioner;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.RowEncoder;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.Vectors;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PrimaryKeyTest extends WarehouseTest {
  private StreamDescriptor create(String partitions) {
    return warehouse.create(
        "users", "id BIGINT, score INT", "primary-key", "id", "partitions", partitions);
  }

  @Test
  void eachKeysLatestRowIsReadBeforeDuringAndAfterCompaction() {
    StreamDescriptor stream = create("3");
    Map<Long, List<Long>> expected = new HashMap<>();
    Random random = new Random(7);
    for (int round = 0; round < 3; round++) {
      try (WalWriter writer = open(stream)) {
        for (long change = 0; change < 400; change++) {
          long id = random.nextInt(150);
          String key =
              List.of("{\"id\":%d}", "{ \"ID\": \"%d\" }").get(random.nextInt(2)).formatted(id);
          int kind = random.nextInt(6);
          if (kind == 0) {
            append(writer, key, null);
            expected.remove(id);
          } else if (kind == 1) {
            append(writer, key, "a dead letter, which replaces nothing");
          } else {
            append(
                writer, kind == 2 ? null : key, "{\"id\":%d,\"score\":%d}".formatted(id, change));
            expected.put(id, List.of(id, change));
          }
        }
        writer.flush();
      }
      assertThat(latest(stream, Filter.ALL)).containsExactlyInAnyOrderElementsOf(expected.values());
      warehouse.sound().materializer().compactAll(stream);
    }
    assertThat(latest(stream, Filter.ALL)).containsExactlyInAnyOrderElementsOf(expected.values());
  }

  @Test
  void aFilterDoesNotReviveARowThatWasReplaced() {
    StreamDescriptor stream = create("1");
    for (String value : List.of("{\"id\":1,\"score\":5}", "{\"id\":1,\"score\":0}")) {
      warehouse.write(stream, 0, value);
      warehouse.sound().materializer().compactAll(stream);
    }

    assertThat(latest(stream, Filter.compare(stream.schema().columns().get(1), Filter.Op.EQ, 5L)))
        .isEmpty();
  }

  @Test
  void recordsOfAnyStreamAreToldApartByTheirKeyBytes() {
    StreamDescriptor stream =
        warehouse.create("bytes", "v STRING", "format", "raw", "partitions", "1");
    try (WalWriter writer = open(stream)) {
      append(writer, "a", "1");
      append(writer, "b", "2");
      writer.flush();
      warehouse.sound().materializer().compactAll(stream);
      append(writer, "b", null);
      append(writer, "c", "3");
      append(writer, "c", "4");
      append(writer, null, "5");
      writer.flush();
    }
    try (StreamScanner<RecordBatch> scanner =
        StreamScanner.ofRecords(warehouse.storage(), TrimPolicy.FAIL, ScanListener.NONE)
            .latestPerKey()) {
      scanner.add("keyed", new LogSlice(stream, 0, 0, 5));
      assertThat(Scans.batches(scanner))
          .extracting(batch -> Vectors.toJava(batch.offsets()))
          .containsExactly(List.of(0L), List.of(4L));

      scanner.add("all", new LogSlice(stream, 0, 0, 6));
      assertFails(INVALID, scanner::take, "offset 5", "has no key");
    }
  }

  @Test
  void aTombstoneNeedsOnlyTheKey() {
    StreamDescriptor stream =
        warehouse.create("t", "id INT, v INT NOT NULL", "primary-key", "id", "partitions", "1");
    RowEncoder encoder = new RowEncoder(stream);
    ((LongVector) encoder.row().field(0)).append(7);
    encoder.row().field(1).appendNull();
    try (WalWriter writer = open(stream)) {
      encoder.writeTombstone(writer, 0, List.of());
      writer.flush();
    }

    assertThat(warehouse.records(stream, 0))
        .extracting(record -> new String(record.key(), UTF_8), StreamRecord::value)
        .containsExactly(tuple("{\"id\":7}", null));
  }

  @Test
  void whatWouldScatterAKeyIsRefused() {
    StreamDescriptor stream = create("8");
    byte[] key = "{\"id\":1}".getBytes(UTF_8);
    int other = (KeyPartitioner.partition(key, key.length, 8) + 1) % 8;
    try (WalWriter writer = open(stream)) {
      assertFails(INVALID, () -> append(writer, null, null), "default.users", "no key");
      assertFails(
          INVALID,
          () -> append(writer, "1", "{\"id\":1}"),
          "its key does not fit",
          "id BIGINT NOT NULL");
      assertFails(
          INVALID,
          () -> writer.append(other, 0, key, key.length, null, 0, List.of()),
          "Give no partition");
    }
    assertFails(
        INVALID,
        () -> warehouse.sound().streams().setOptions(stream.id(), Map.of("partitions", "9")),
        "primary key");
    assertFails(
        INVALID, () -> warehouse.create("a", "id INT", "primary-key", "di"), "'di'", "primary-key");
    assertFails(
        INVALID, () -> warehouse.create("a", "id ARRAY<INT>", "primary-key", "id"), "nested");
    assertFails(
        INVALID,
        () -> warehouse.create("a", "id INT, v INT", "primary-key", "id", "key.fields", "v"),
        "key.fields");
    assertFails(
        INVALID,
        () -> warehouse.create("a", "id STRING", "primary-key", "id", "format", "raw"),
        "raw");
  }

  private WalWriter open(StreamDescriptor stream) {
    return WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1));
  }

  private static void append(WalWriter writer, String key, String value) {
    byte[] k = key == null ? null : key.getBytes(UTF_8);
    byte[] v = value == null ? null : value.getBytes(UTF_8);
    writer.append(
        RecordWriter.ANY_PARTITION,
        0,
        k,
        k == null ? 0 : k.length,
        v,
        v == null ? 0 : v.length,
        List.of());
  }

  private List<Object> latest(StreamDescriptor stream, Filter filter) {
    List<Long> ends = Offsets.latest(warehouse.storage(), stream);
    try (StreamScanner<RowBatch> scanner =
        StreamScanner.ofRows(
                warehouse.storage(),
                stream.schema().userTableColumns(),
                TrimPolicy.FAIL,
                ScanListener.NONE)
            .latestPerKey()) {
      for (int partition = 0; partition < ends.size(); partition++) {
        scanner.add(
            "p" + partition, new LogSlice(stream, partition, 0, ends.get(partition), filter));
      }
      return Scans.rows(scanner);
    }
  }
}
