package dev.lakestream.internal.read.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.Scans;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Requests that should overlap are made to wait for each other, so a scan that does not hangs. */
@Timeout(120)
class SlowStoreTest extends WarehouseTest {
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private final AtomicInteger looks = new AtomicInteger();
  private final AtomicInteger fetches = new AtomicInteger();
  private volatile IntConsumer afterLook = number -> {};
  private volatile IntConsumer beforeFetch = number -> {};
  private volatile Runnable beforeTrimMark = () -> {};
  private StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("events", "v STRING", "format", "raw", "partitions", "4");
  }

  @Test
  void allSlicesLookAtTheirIndexAtOnce() {
    IntStream.range(0, 4).forEach(partition -> warehouse.write(stream, partition, "a"));
    CountDownLatch all = new CountDownLatch(4);
    afterLook = number -> meet(all);

    try (StreamScanner<RecordBatch> scanner = scanner()) {
      IntStream.range(0, 4).forEach(p -> scanner.add("p" + p, new LogSlice(stream, p, 0, 1)));
      assertThat(Scans.batches(scanner)).hasSize(4);
    }
  }

  @Test
  void theTrimMarkIsFetchedBesideTheBytes() {
    warehouse.write(stream, 0, "a");
    CountDownLatch both = new CountDownLatch(2);
    beforeFetch = number -> meet(both);
    beforeTrimMark = () -> meet(both);

    try (StreamScanner<RecordBatch> scanner = scanner()) {
      scanner.add("", new LogSlice(stream, 0, 0, 1));
      assertThat(Scans.batches(scanner)).hasSize(1);
    }
    assertThat(looks).hasValue(1);
  }

  @Test
  void compactedFilesAreFetchedSideBySide() {
    for (String value : List.of("a", "b", "c")) {
      warehouse.write(stream, 0, value);
      warehouse.sound().materializer().compactAll(stream);
    }
    CountDownLatch all = new CountDownLatch(3);
    beforeFetch = number -> meet(all);

    try (StreamScanner<RecordBatch> scanner = scanner()) {
      scanner.add("", new LogSlice(stream, 0, 0, 3));
      assertThat(Scans.batches(scanner))
          .extracting(batch -> batch.values().string(0))
          .containsExactly("a", "b", "c");
    }
    assertThat(fetches).hasValue(3);
  }

  @Test
  void theNextPageIsFetchedBeforeThePlanRunsOut() {
    IntStream.range(0, 10).forEach(value -> warehouse.write(stream, 0, "" + value));
    CountDownLatch secondLook = new CountDownLatch(2);
    afterLook = number -> secondLook.countDown();

    try (StreamScanner<RecordBatch> scanner = scanner()) {
      scanner.add("", new LogSlice(stream, 0, 0, LogIndex.UNBOUNDED));
      // So many slices get the smallest page, of eight records.
      for (int other = 0; other < 2048; other++) {
        scanner.add("p" + other, new LogSlice(stream, 1, 0, 1));
        scanner.pause("p" + other);
      }
      List<Long> offsets = new ArrayList<>();
      IntStream.range(0, 4).forEach(step -> offsets.add(scanner.poll().nextOffset()));
      await(secondLook);
      IntStream.range(0, 6).forEach(step -> offsets.add(scanner.poll().nextOffset()));

      assertThat(offsets).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L);
      assertThat(scanner.poll()).isNull();
    }
  }

  @Test
  void anAppendIsFollowedUpWhileAnEarlierOneIsStillOnItsWay() {
    warehouse.write(stream, 0, "first");
    CountDownLatch both = new CountDownLatch(2);
    try (StreamScanner<RecordBatch> scanner = scanner()) {
      beforeFetch =
          number -> {
            if (number == 1) {
              warehouse.write(stream, 0, "second");
              watchers.forEach(Runnable::run);
            }
            meet(both);
          };
      scanner.add("", new LogSlice(stream, 0, 0, LogIndex.UNBOUNDED));

      assertThat(nextValue(scanner)).isEqualTo("first");
      assertThat(nextValue(scanner)).isEqualTo("second");
    }
  }

  @Test
  void tailingFindsAnAppendThatIsAnnouncedEarlyOrNever() {
    try (StreamScanner<RecordBatch> scanner = scanner()) {
      scanner.add("", new LogSlice(stream, 0, 0, LogIndex.UNBOUNDED));
      tailUntilLooks(scanner, 2);
      watchers.forEach(Runnable::run);
      tailUntilLooks(scanner, 3);
      warehouse.write(stream, 0, "announced a moment early");
      warehouse.clock.advance(Duration.ofMillis(20));
      assertThat(nextValue(scanner)).isEqualTo("announced a moment early");

      warehouse.write(stream, 0, "missed");
      assertThat(scanner.tail()).isNull();
      assertThat(looks).hasValue(4);
      warehouse.clock.advance(Duration.ofSeconds(1));
      assertThat(nextValue(scanner)).isEqualTo("missed");
    }
    assertThat(watchers).isEmpty();
  }

  @Test
  void aQuietLogIsLookedAtSixTimesAMinute() {
    AppendSignals signals = new AppendSignals(through().storage());
    List<Long> looksByMinute = new ArrayList<>();

    for (int minute = 0; minute < 3; minute++) {
      long count = 0;
      for (int tick = 0; tick < 1200; tick++) {
        count += signals.takeSignal("", stream.log(0)) ? 1 : 0;
        warehouse.clock.advance(Duration.ofMillis(50));
      }
      looksByMinute.add(count);
    }

    assertThat(looksByMinute).endsWith(6L, 6L);
  }

  private void tailUntilLooks(StreamScanner<RecordBatch> scanner, int count) {
    while (looks.get() < count) {
      assertThat(scanner.tail()).isNull();
    }
  }

  private static String nextValue(StreamScanner<RecordBatch> scanner) {
    Fetched<RecordBatch> step = scanner.tail();
    while (step == null) {
      step = scanner.tail();
    }
    return step.batch().values().string(0);
  }

  private static void meet(CountDownLatch all) {
    all.countDown();
    await(all);
  }

  private static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }

  private StreamScanner<RecordBatch> scanner() {
    return StreamScanner.ofRecords(through().storage(), TrimPolicy.FAIL, ScanListener.NONE);
  }

  private Warehouse through() {
    UnaryOperator<ObjectStore> objects =
        store ->
            new ForwardingObjectStore(store) {
              @Override
              public byte[] get(String key, long position, int length) {
                beforeFetch.accept(fetches.incrementAndGet());
                return super.get(key, position, length);
              }
            };
    UnaryOperator<MetadataStore> metadata =
        store ->
            new ForwardingMetadataStore(store) {
              @Override
              public List<Entry> scan(Key from, Key until, int limit) {
                List<Entry> found = super.scan(from, until, limit);
                afterLook.accept(looks.incrementAndGet());
                return found;
              }

              @Override
              public Optional<Entry> get(Key key) {
                if (key.path().startsWith("/mark-deleted-offsets/")) {
                  beforeTrimMark.run();
                }
                return super.get(key);
              }

              @Override
              public Optional<Watch> watch(Key sequence, Runnable onAppend) {
                watchers.add(onAppend);
                return Optional.of(() -> watchers.remove(onAppend));
              }
            };
    return warehouse.through(objects, metadata);
  }
}
