package dev.lakestream.internal.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.LaggingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A sound warehouse gives no damage, whatever goes on in it and however old a read is. */
class LiveWarehouseTest extends DamageTest {
  private static final int ROUNDS = Integer.getInteger("verify.rounds", 10);

  private final AtomicLong round = new AtomicLong();

  @Test
  void givesNoFalseAlarmBesideWritersTheJobAndTheCleaner() throws Exception {
    stream =
        warehouse.create(
            "events",
            "id INT",
            "partitions",
            "2",
            "table.formats",
            "iceberg,delta",
            "table.freshness",
            "1 s",
            "retention",
            "3 h",
            "table.retention",
            "4 h",
            "table.snapshot-retention",
            "1 h");
    Warehouse sound = warehouse.sound();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Future<?> job = threads.submit(() -> IntStream.range(0, ROUNDS).forEach(this::runRound));
      Future<?> ddl =
          threads.submit(
              () -> {
                for (long seen = -1; !job.isDone(); LockSupport.parkNanos(1_000_000)) {
                  if (seen != round.get()) {
                    seen = round.get();
                    StreamDescriptor brief =
                        warehouse.create("brief", "id INT", "table.formats", "delta");
                    warehouse.write(brief, 0, "{\"id\":1}");
                    write(1, -1);
                    sound.streams().drop(brief.id());
                  }
                }
              });
      Storage stale = warehouse.storage().withMetadata(new SometimesStale(metadata()));
      // Real pauses, since others need time to finish what a look has caught half done.
      Storage paced =
          new Storage(
              stale.objects(),
              stale.metadata(),
              stale.clock(),
              stale.ids(),
              stale.executor(),
              Thread::sleep);
      Verifier verifier = Verifier.of(paced, sound.tables());
      do {
        assertThat(verifier.verify().findings())
            .filteredOn(finding -> finding.fault().isDamage())
            .isEmpty();
      } while (!job.isDone());
      job.get();
      ddl.get();
    } finally {
      threads.shutdownNow();
    }
    assertThat(verify()).isEmpty();
    JournalEntry last = new Journal(warehouse.storage(), stream.ref()).fetchLast();
    assertThat(last.indexStart(stream.log(0).logId())).as("retention has deleted").isPositive();
  }

  private void runRound(int number) {
    Warehouse sound = warehouse.sound();
    for (int file = 0; file < 2; file++) {
      try (StagedWriter writer =
          new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
        TestWarehouse.append(writer, 0, "{\"id\":2}");
        TestWarehouse.append(writer, 1, "{\"id\":3}");
        sound.transactions().commit(writer.prepare().orElseThrow());
      }
      compact();
    }
    warehouse.clock.advance(Duration.ofHours(1));
    round.set(number);
    sound.materializer().mergeAll(stream);
    sound.materializer().applyRetention(stream);
    sound.cleaner().clean(Cleaner.MIN_GRACE, () -> false);
  }

  /** Every fifth read repeats the answer that the same read got before, however long ago. */
  private static final class SometimesStale extends ForwardingMetadataStore {
    private final Map<List<?>, Object> answers = new ConcurrentHashMap<>();
    private final Map<List<?>, Integer> counts = new ConcurrentHashMap<>();

    SometimesStale(MetadataStore delegate) {
      super(delegate);
    }

    @SuppressWarnings("unchecked")
    private <T> T read(List<?> question, T fresh) {
      return counts.merge(question, 1, Integer::sum) % 5 == 1
          ? (T) Objects.requireNonNullElse(answers.put(question, fresh), fresh)
          : fresh;
    }

    @Override
    public Optional<Entry> get(Key key) {
      return read(List.of("get", key), super.get(key));
    }

    @Override
    public Optional<Entry> floor(Key key) {
      return read(List.of("floor", key), super.floor(key));
    }

    @Override
    public Optional<Entry> higher(Key key) {
      return read(List.of("higher", key), super.higher(key));
    }

    @Override
    public List<Entry> scan(Key from, Key until, int limit) {
      return read(List.of(from, until, limit), super.scan(from, until, limit));
    }
  }

  @Test
  void takesNoStaleAbsenceForDamage() {
    create("none");
    write(0);
    compact();
    for (String path :
        List.of("/lakestream/journals", "/lakestream/warehouse", "/lakestream/streams")) {
      Storage lagging =
          warehouse.storage().withMetadata(new LaggingMetadataStore(metadata(), path, 3));
      assertThat(Verifier.of(lagging, warehouse.sound().tables()).verify())
          .as(path)
          .isEqualTo(new Report(List.of(), 0, 0, 1, 1));
    }
  }
}
