package dev.lakestream.internal.read.scan;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.TrimMarks;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.ScanPlanner;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamScannerTest extends WarehouseTest {
  private StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("events", "v STRING", "format", "raw", "partitions", "4");
  }

  private StreamScanner<RecordBatch> scanner(
      Warehouse through, TrimPolicy policy, ScanListener listener) {
    return StreamScanner.ofRecords(through.storage(), policy, listener);
  }

  private StreamScanner<RecordBatch> scanner() {
    return scanner(warehouse.sound(), TrimPolicy.FAIL, ScanListener.NONE);
  }

  private static List<String> drain(StreamScanner<RecordBatch> scanner) {
    List<String> values = new ArrayList<>();
    for (Fetched<RecordBatch> step = scanner.poll(); step != null; step = scanner.poll()) {
      RecordBatch batch = step.batch();
      for (int row = 0; batch != null && row < batch.size(); row++) {
        values.add(batch.values().string(row));
      }
    }
    return values;
  }

  private Path firstWalObject() {
    return warehouse.folder.resolve(
        WalSection.objectKey(warehouse.indexRecords(stream, 0).get(0).location()));
  }

  @Test
  void fetchesAnObjectOnceForAllItsLogsAndOffTheCallersThread() {
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int object = 0; object < 3; object++) {
        for (int partition = 0; partition < 4; partition++) {
          TestWarehouse.append(writer, partition, "object " + object);
        }
        writer.flush();
        warehouse.clock.advance(Duration.ofSeconds(1));
      }
    }
    List<Thread> requests = new CopyOnWriteArrayList<>();
    Warehouse counting =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public byte[] get(String key, long position, int length) {
                    requests.add(Thread.currentThread());
                    return super.get(key, position, length);
                  }
                });
    try (StreamScanner<RecordBatch> scanner =
        scanner(counting, TrimPolicy.FAIL, ScanListener.NONE)) {
      IntStream.range(0, 4)
          .forEach(p -> scanner.add("p" + p, new LogSlice(stream, p, 0, LogIndex.UNBOUNDED)));
      assertThat(drain(scanner)).hasSize(12).isSorted();
      assertThat(drain(scanner)).isEmpty();
    }
    assertThat(requests).hasSize(3).doesNotContain(Thread.currentThread());
  }

  @Test
  void everySliceGivesExactlyItsOffsetsAcrossFilesAndWal() {
    warehouse.write(stream, 0, "0", "1", "2");
    warehouse.write(stream, 0, "3");
    warehouse.sound().materializer().compactAll(stream);
    warehouse.write(stream, 0, "4", "5", "6");
    warehouse.write(stream, 0, "7");
    for (int from = 0; from <= 8; from++) {
      for (int until = from; until <= 8; until++) {
        LogSlice slice = new LogSlice(stream, 0, from, until);
        List<String> expected = IntStream.range(from, until).mapToObj(Integer::toString).toList();
        try (StreamScanner<RecordBatch> scanner = scanner()) {
          scanner.add("", slice);
          assertThat(drain(scanner)).isEqualTo(expected);
          assertThat(scanner.isFinished()).isTrue();
        }
        assertThat(
                ScanPlanner.cut(warehouse.storage(), List.of(slice), 1).stream()
                    .flatMap(
                        piece ->
                            LongStream.range(piece.from(), piece.until()).mapToObj(Long::toString))
                    .toList())
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void aSlicePausedMidwayGoesOnWhereItStopped() {
    List.of("a", "b", "c", "d").forEach(value -> warehouse.write(stream, 0, value));
    try (StreamScanner<RecordBatch> scanner = scanner()) {
      scanner.add("", new LogSlice(stream, 0, 0, 4));
      assertThat(scanner.poll().nextOffset()).isEqualTo(1);
      scanner.pause("");
      assertThat(drain(scanner)).isEmpty();
      scanner.resume("");
      assertThat(drain(scanner)).containsExactly("b", "c", "d");
    }
  }

  @Test
  void aPausedSliceWaits() {
    warehouse.write(stream, 0, "a");
    warehouse.write(stream, 1, "b");
    try (StreamScanner<RecordBatch> scanner = scanner()) {
      scanner.add("first", new LogSlice(stream, 0, 0, 1));
      scanner.add("second", new LogSlice(stream, 1, 0, 1));
      scanner.pause("first");
      assertThat(drain(scanner)).containsExactly("b");
      scanner.resume("first");
      assertThat(drain(scanner)).containsExactly("a");
    }
  }

  @Test
  void skipsTrimmedOffsetsOnlyWhenToldAndSaysWhich() {
    warehouse.write(stream, 0, "a", "b", "c");
    TrimMarks.raise(warehouse.storage(), stream.log(0), 2);
    List<Long> skipped = new ArrayList<>();
    ScanListener listener =
        new ScanListener() {
          @Override
          public void onSkipped(LogRef log, long from, long until) {
            skipped.addAll(List.of(from, until));
          }
        };
    try (StreamScanner<RecordBatch> scanner =
        scanner(warehouse.sound(), TrimPolicy.SKIP, listener)) {
      scanner.add("", new LogSlice(stream, 0, 0, 3));
      assertThat(drain(scanner)).containsExactly("c");
    }
    assertThat(skipped).containsExactly(0L, 2L);
  }

  @Test
  void looksAgainWhenCompactionHasReplacedAnObject() {
    warehouse.write(stream, 0, "a", "b");
    Warehouse overtaken =
        warehouse.throughObjects(
            store ->
                new ForwardingObjectStore(store) {
                  @Override
                  public byte[] get(String key, long position, int length) {
                    if (key.startsWith("wal/")) {
                      warehouse.sound().materializer().compactAll(stream);
                      delete(key);
                    }
                    return super.get(key, position, length);
                  }
                });
    try (StreamScanner<RecordBatch> scanner =
        scanner(overtaken, TrimPolicy.FAIL, ScanListener.NONE)) {
      scanner.add("", new LogSlice(stream, 0, 0, 2));
      assertThat(drain(scanner)).containsExactly("a", "b");
    }
  }

  @ParameterizedTest
  @CsvSource({"false,cut", "false,flip", "false,delete", "true,cut", "true,flip", "true,delete"})
  void namesADamagedObject(boolean compacted, String damage) throws IOException {
    warehouse.write(stream, 0, "a", "b");
    Path object = firstWalObject();
    if (compacted) {
      warehouse.sound().materializer().compactAll(stream);
      object = warehouse.folder.resolve(warehouse.indexRecords(stream, 0).get(0).location());
    }
    byte[] bytes = Files.readAllBytes(object);
    switch (damage) {
      case "cut" -> Files.write(object, Arrays.copyOf(bytes, bytes.length - 3));
      case "flip" -> {
        bytes[bytes.length - 20] ^= 1;
        Files.write(object, bytes);
      }
      default -> Files.delete(object);
    }
    assertFails(
        CORRUPT,
        () -> warehouse.values(stream, 0),
        "partition 0 of stream default.events",
        "offset 0",
        object.toString(),
        "backup");
  }

  @Test
  void aHoleInTheIndexIsCorruption() {
    List.of("a", "b", "c").forEach(value -> warehouse.write(stream, 0, value));
    warehouse.storage().metadata().delete(warehouse.indexRecords(stream, 0).get(1).key().toKey());
    assertFails(
        CORRUPT, () -> warehouse.values(stream, 0), "no index record covers offsets 1 to 1");
  }
}
