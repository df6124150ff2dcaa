package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.UnreliableMetadataStore;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class WriteChainTest extends WarehouseTest {
  private StreamDescriptor stream;

  @BeforeEach
  void createStream() {
    stream =
        warehouse.create(
            "s", "v STRING", "format", "raw", "partitions", "1", "table.formats", "none");
  }

  private WriteChain chain(Warehouse on) {
    return new WriteChain(on.storage(), on.streams(), stream.ref(), "c");
  }

  /** An object for each value. */
  private StagedOutput upload(LeasedWrite write, List<String> values) {
    try (LeasedWriter writer = new LeasedWriter(warehouse.storage(), stream, write.ticket())) {
      for (String value : values) {
        TestWarehouse.append(writer, 0, value);
        writer.flush();
      }
      return writer.finish();
    }
  }

  /** Appends the next two numbers, and notes the one after them. */
  private void count(WriteChain chain) {
    Optional<Receipt> last = chain.fetchLast();
    int next = last.map(receipt -> Integer.parseInt(receipt.note())).orElse(0);
    LeasedWrite write = chain.begin();
    chain.commit(
        write,
        last.map(Receipt::epoch).orElse(WriteChain.NO_EPOCH),
        upload(write, numbers(next, next + 2)),
        Integer.toString(next + 2));
  }

  private static List<String> numbers(int from, int until) {
    return IntStream.range(from, until).mapToObj(Integer::toString).toList();
  }

  /** The stream holds each number once, and the receipt says where the last two are. */
  private int assertCounted() {
    Receipt receipt = chain(warehouse.sound()).fetchLast().orElseThrow();
    int next = Integer.parseInt(receipt.note());
    List<StreamRecord> counted =
        warehouse.records(stream, 0).stream().filter(record -> record.value()[0] != 'x').toList();
    assertThat(counted)
        .map(record -> new String(record.value(), UTF_8))
        .isEqualTo(numbers(0, next));
    assertThat(receipt.spans().get(0))
        .isEqualTo(
            counted.subList(next - 2, next).stream()
                .map(record -> new Receipt.Span(record.offset(), 1))
                .toList());
    return next;
  }

  private void upkeep() {
    for (int pass = 0; pass < 3; pass++) {
      warehouse.clock.advance(Cleaner.MIN_GRACE.plusMinutes(1));
      if (warehouse.sound().streams().find(stream.ref()).isPresent()) {
        warehouse.sound().transactions().finishAbandoned(stream.ref());
        warehouse.sound().materializer().compactAll(stream);
        warehouse.sound().materializer().applyRetention(stream);
      }
      assertThat(warehouse.sound().cleaner().clean(Cleaner.MIN_GRACE, () -> false).failures())
          .isEmpty();
    }
  }

  /** Its process is gone from that change of metadata on. */
  private Warehouse dyingAt(int fatalChange) {
    AtomicInteger changes = new AtomicInteger();
    Runnable change =
        () -> {
          if (changes.incrementAndGet() >= fatalChange) {
            throw new UnsupportedOperationException("killed");
          }
        };
    return warehouse.throughMetadata(
        store ->
            new ForwardingMetadataStore(store) {
              @Override
              public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                if (!key.path().equals("/lakestream/warehouse")) {
                  change.run();
                }
                return super.putIf(key, value, expectedVersion);
              }

              @Override
              public Entry append(Key prefix, byte[] value, long... deltas) {
                change.run();
                return super.append(prefix, value, deltas);
              }
            });
  }

  @Test
  void noteAndRecordsAgreeWhereverAWriterDiesAndWhoeverFinishes() {
    count(chain(warehouse.sound()));
    List<Boolean> outcomes = new ArrayList<>();
    boolean died = true;
    for (int step = 2; died; step++) {
      int before = assertCounted();
      try {
        count(chain(dyingAt(step / 2)));
        died = false;
      } catch (UnsupportedOperationException killed) {
        warehouse.write(stream, 0, "x, from another writer");
      }
      if (step % 2 == 0) {
        upkeep();
        warehouse.sound().materializer().mergeAll(stream);
      }
      outcomes.add(assertCounted() > before);
    }
    assertThat(outcomes).startsWith(false).endsWith(true, true, true, true).isSorted();

    upkeep();
    assertThat(warehouse.storage().objects().list("wal")).isEmpty();
    assertThat(warehouse.storage().objects().list("manifests/writes")).isEmpty();
    assertThat(warehouse.sound().verifier().verify().findings()).isEmpty();
  }

  @Test
  void rivalsOnAnUnreliableStoreCountEachNumberOnce() {
    List<UnreliableMetadataStore> stores = new ArrayList<>();
    List<WriteChain> chains =
        LongStream.range(0, 3)
            .mapToObj(seed -> chain(warehouse.throughMetadata(s -> unreliable(s, seed, stores))))
            .toList();
    chains.stream()
        .map(
            chain ->
                CompletableFuture.runAsync(
                    () -> IntStream.range(0, 12).forEach(round -> tryToCount(chain)),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    stores.forEach(UnreliableMetadataStore::deliverAll);

    assertThat(assertCounted()).isGreaterThan(8);
  }

  private static MetadataStore unreliable(
      MetadataStore store, long seed, List<UnreliableMetadataStore> all) {
    all.add(new UnreliableMetadataStore(store, seed));
    return all.get(all.size() - 1);
  }

  private void tryToCount(WriteChain chain) {
    try {
      count(chain);
    } catch (LakestreamException e) {
      assertThat(e.kind()).as(e.getMessage()).isEqualTo(UNAVAILABLE);
    }
  }

  @Test
  void aWriteThatWasOvertakenOrOutlivedItsLeaseChangesNothing() {
    WriteChain chain = chain(warehouse.sound());
    LeasedWrite overtaken = chain.begin();
    StagedOutput output = upload(overtaken, List.of("late"));
    count(chain);
    assertThat(chain.commit(overtaken, WriteChain.NO_EPOCH, output, "late"))
        .map(Receipt::note)
        .contains("2");

    LeasedWrite lapsed = chain.begin();
    output = upload(lapsed, List.of("late"));
    warehouse.clock.advance(LeasedWrite.LEASE.plus(Duration.ofMinutes(1)));
    warehouse.sound().transactions().finishAbandoned(stream.ref());
    assertThat(chain.commit(lapsed, 0, output, "late")).map(Receipt::note).contains("2");
    assertThat(assertCounted()).isEqualTo(2);
  }

  @Test
  void aNoteCommitsWithoutRecords() {
    WriteChain chain = chain(warehouse.sound());
    StagedOutput nothing = new StagedOutput(stream.ref(), Map.of());

    assertThat(chain.commit(chain.begin(), WriteChain.NO_EPOCH, nothing, "7"))
        .contains(new Receipt(0, "7", Map.of()));
    assertThat(warehouse.index(stream, 0).fetchEndOffset()).isZero();
  }

  @Test
  void aDropEndsTheChainAndTheCleanerTakesItsReceipt() {
    WriteChain chain = chain(warehouse.sound());
    count(chain);
    LeasedWrite write = chain.begin();
    StagedOutput output = upload(write, List.of("late"));
    warehouse.sound().streams().drop(stream.id());

    assertFails(NOT_FOUND, () -> chain.commit(write, 0, output, "late"), "dropped");
    upkeep();
    assertThat(new Receipts(warehouse.storage()).find(stream.ref(), "c")).isEmpty();
  }
}
