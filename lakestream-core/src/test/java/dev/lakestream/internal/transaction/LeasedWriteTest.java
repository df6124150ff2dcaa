package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.Race;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.UnreliableMetadataStore;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class LeasedWriteTest extends WarehouseTest {
  private static final String QUERY = "query/1";

  private StreamDescriptor left;
  private StreamDescriptor right;
  private Transactions transactions;

  private static final class Crash extends RuntimeException {}

  @BeforeEach
  void createStreams() {
    left = create("left");
    right = create("right");
    transactions = warehouse.sound().transactions();
  }

  private StreamDescriptor create(String name) {
    return warehouse.create(
        name, "v STRING", "format", "raw", "partitions", "1", "table.formats", "none");
  }

  /** One attempt of a task, which uploads an object for each value. */
  private StagedOutput task(LeasedWrite write, StreamDescriptor stream, String... values) {
    try (LeasedWriter writer = new LeasedWriter(warehouse.storage(), stream, write.ticket())) {
      for (String value : values) {
        TestWarehouse.append(writer, 0, value);
        writer.flush();
      }
      return StagedOutput.fromBytes(writer.finish().toBytes());
    }
  }

  private boolean writeToBoth(Transactions driver, String writer, long epoch, String... values) {
    LeasedWrite write = driver.begin(writer, List.of(left.ref()));
    return write.commit(epoch, List.of(task(write, left, values), task(write, right, values)));
  }

  /** Runs the hook before each change of metadata. */
  private Warehouse beforeEachChange(Consumer<Key> hook) {
    return warehouse.throughMetadata(
        store ->
            new ForwardingMetadataStore(store) {
              @Override
              public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                hook.accept(key);
                return super.putIf(key, value, expectedVersion);
              }

              @Override
              public Entry append(Key prefix, byte[] value, long... deltas) {
                hook.accept(prefix);
                return super.append(prefix, value, deltas);
              }

              @Override
              public void delete(Key key) {
                hook.accept(key);
                super.delete(key);
              }

              @Override
              public boolean deleteIf(Key key, long expectedVersion) {
                hook.accept(key);
                return super.deleteIf(key, expectedVersion);
              }
            });
  }

  /** Whether a driver that dies before its change of that number got through the write. */
  private boolean survives(int fatalChange, Consumer<Transactions> write) {
    AtomicInteger changes = new AtomicInteger();
    Transactions driver =
        beforeEachChange(
                key -> {
                  if (changes.incrementAndGet() >= fatalChange) {
                    throw new Crash();
                  }
                })
            .transactions();
    changes.set(0);
    try {
      write.accept(driver);
      return true;
    } catch (Crash e) {
      return false;
    }
  }

  private void upkeepAfter(Duration pause) {
    warehouse.clock.advance(pause);
    transactions.finishAbandoned(left.ref());
    transactions.finishAbandoned(right.ref());
    new WriteRemains(warehouse.storage(), warehouse.sound().streams()).finishAbandonedWrites();
  }

  private void assertBothHold(List<String> values) {
    assertThat(warehouse.values(left, 0)).isEqualTo(values);
    assertThat(warehouse.values(right, 0)).isEqualTo(values);
  }

  private List<StagingRecords.State> stagingStates() {
    StagingRecords records = new StagingRecords(warehouse.storage());
    return List.of(left, right).stream()
        .flatMap(stream -> records.list(stream.ref()).values().stream())
        .map(StagingRecords.Staging::state)
        .toList();
  }

  private List<MetadataStore.Entry> singleWrites() {
    return warehouse.storage().metadata().children("/lakestream/writes");
  }

  @Test
  void onlyTheChosenAttemptsAppearInTaskOrderAndASingleWriteLeavesNoRecord() {
    LeasedWrite write = transactions.begin(null, List.of(left.ref(), right.ref()));
    StagedOutput second = task(write, left, "c");
    task(write, left, "a", "b");
    StagedOutput first = task(write, left, "a", "b");
    assertThat(warehouse.values(left, 0)).isEmpty();

    assertThat(write.commit(0, List.of(first, second))).isTrue();

    assertThat(warehouse.values(left, 0)).containsExactly("a", "b", "c");
    assertThat(stagingStates()).isEmpty();
    assertThat(singleWrites()).isEmpty();
  }

  @Test
  void aReplayedOrOlderEpochCommitsNothingWhereverItsRowsGo() {
    LeasedWrite original = transactions.begin(QUERY, List.of());
    original.commit(5, List.of(task(original, left, "a")));

    for (long epoch : new long[] {5, 4}) {
      LeasedWrite replay = transactions.begin(QUERY, List.of());
      assertThat(replay.commit(epoch, List.of(task(replay, right, "a")))).isFalse();
    }

    assertThat(warehouse.values(left, 0)).containsExactly("a");
    assertThat(warehouse.values(right, 0)).isEmpty();
    assertThat(stagingStates()).isEmpty();
    assertThat(writeToBoth(transactions, "another", 0, "b")).isTrue();
  }

  @Test
  void aSuccessorCommitsEachEpochOnceAndInOrderWhereverItsPredecessorDied() {
    List<String> expected = new ArrayList<>();
    boolean survived = false;
    int change = 0;
    while (!survived) {
      long epoch = 2L * ++change;
      String[] values = {epoch + "a", epoch + "b"};
      survived = survives(change, driver -> writeToBoth(driver, QUERY, epoch, values));

      writeToBoth(transactions, QUERY, epoch, values);
      writeToBoth(transactions, QUERY, epoch + 1, epoch + "next");

      expected.addAll(List.of(values[0], values[1], epoch + "next"));
    }
    upkeepAfter(LeasedWrite.LEASE);

    assertThat(change).isGreaterThan(12);
    assertBothHold(expected);
    assertThat(stagingStates()).isSubsetOf(StagingRecords.State.ABORTED);
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = QUERY)
  void upkeepPublishesAllOrNothingWhereverTheDriverDied(String writer) {
    List<String> expected = new ArrayList<>();
    List<Boolean> published = new ArrayList<>();
    boolean survived = false;
    for (int change = 1; !survived; change++) {
      long epoch = change;
      survived = survives(change, driver -> writeToBoth(driver, writer, epoch, "" + epoch));

      upkeepAfter(LeasedWrite.LEASE);

      published.add(warehouse.values(left, 0).size() > expected.size());
      if (published.get(change - 1)) {
        expected.add("" + epoch);
      }
      assertBothHold(expected);
      assertThat(stagingStates()).isSubsetOf(StagingRecords.State.ABORTED);
      assertThat(singleWrites()).isEmpty();
    }
    assertThat(published).isSorted().startsWith(false).endsWith(true, true, true);
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = QUERY)
  void aDriverThatSleepsThroughItsLeaseAtAnyStepLearnsTheTrueOutcome(String writer) {
    List<String> expected = new ArrayList<>();
    AtomicInteger untilSleep = new AtomicInteger(-1);
    Transactions driver =
        beforeEachChange(
                key -> {
                  if (untilSleep.decrementAndGet() == 0) {
                    upkeepAfter(LeasedWrite.LEASE);
                  }
                })
            .transactions();
    int failures = 0;
    for (int change = 1; untilSleep.get() <= 0; change++) {
      LeasedWrite write = driver.begin(writer, List.of());
      List<StagedOutput> outputs =
          List.of(task(write, left, "" + change), task(write, right, "" + change));
      untilSleep.set(change);
      try {
        assertThat(write.commit(change, outputs)).isTrue();
        expected.add("" + change);
      } catch (LakestreamException e) {
        assertThat(e).hasMessageContainingAll("given up", "default.left", "default.right");
        assertThat(e.kind()).isEqualTo(DATA_LOSS);
        write.abort(List::of);
        failures++;
      }
      assertBothHold(expected);
    }
    assertThat(failures).isEqualTo(3);
    assertThat(stagingStates()).isEmpty();
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = QUERY)
  void aDecisionWhoseReplyIsLostUntilOthersHaveFinishedItStillSucceeds(String writer) {
    AtomicBoolean armed = new AtomicBoolean();
    LeasedWrite write =
        warehouse
            .throughMetadata(
                store ->
                    new ForwardingMetadataStore(store) {
                      @Override
                      public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                        Optional<Entry> reply = super.putIf(key, value, expectedVersion);
                        if (key.path().startsWith("/lakestream/write") && armed.getAndSet(false)) {
                          upkeepAfter(LeasedWrite.LEASE);
                          throw UNAVAILABLE.error("injected: reply lost");
                        }
                        return reply;
                      }
                    })
            .transactions()
            .begin(writer, List.of());
    armed.set(true);

    assertThat(write.commit(0, List.of(task(write, left, "a"), task(write, right, "a")))).isTrue();

    assertBothHold(List.of("a"));
  }

  @Test
  void abortAfterAFailedCommitKeepsWhatWasDecidedAndUpkeepWaitsBeforeFinishingIt() {
    LeasedWrite write =
        beforeEachChange(
                key -> {
                  if (key.partitionKey() != null) {
                    throw UNAVAILABLE.error("injected: the index is down");
                  }
                })
            .transactions()
            .begin(null, List.of());
    List<StagedOutput> outputs = List.of(task(write, left, "a"), task(write, right, "a"));
    assertFails(UNAVAILABLE, () -> write.commit(0, outputs), "is committed", "index is down");

    write.abort(() -> List.of(left.ref(), right.ref()));
    upkeepAfter(Duration.ZERO);
    assertBothHold(List.of());
    warehouse.clock.advance(Duration.ofMinutes(1));
    transactions.finishAbandoned(left.ref());

    assertBothHold(List.of("a"));
    assertThatThrownBy(() -> write.commit(0, outputs)).hasMessageContaining("twice");
  }

  @Test
  void anAbortedWriteLeavesNothingAndAnOperatorsAbortOfOneStreamStopsItInAll() {
    LeasedWrite failed = transactions.begin(null, List.of(left.ref()));
    task(failed, right, "a");
    failed.abort(() -> List.of(right.ref()));
    assertThat(stagingStates()).isEmpty();

    LeasedWrite stopped = transactions.begin(null, List.of());
    List<StagedOutput> outputs = List.of(task(stopped, left, "b"), task(stopped, right, "b"));
    new StagingRecords(warehouse.storage()).abortOpen(stopped.ticket().transactionIn(right.ref()));
    assertFails(DATA_LOSS, () -> stopped.commit(0, outputs), "default.right", "given up");
    stopped.abort(List::of);

    assertBothHold(List.of());
    assertThat(stagingStates()).isEmpty();
    assertThat(singleWrites()).isEmpty();
  }

  @Test
  void aRenewedLeaseOutlastsItsTermAndAFlinkTransactionNeedsNone() throws InterruptedException {
    PreparedCommit flinks;
    try (StagedWriter writer =
        new StagedWriter(warehouse.storage(), right, warehouse.storage().ids().get(), 0)) {
      TestWarehouse.append(writer, 0, "a");
      flinks = writer.prepare().orElseThrow();
    }
    Semaphore renewals = new Semaphore(0);
    Warehouse driver = beforeEachChange(key -> renewals.release());
    LeasedWrite write =
        LeasedWrite.begin(
            driver.storage(), driver.streams(), null, List.of(left.ref()), Duration.ofMillis(5));
    StagedOutput output = task(write, left, "a");

    for (int i = 0; i < 3; i++) {
      warehouse.clock.advance(LeasedWrite.LEASE.dividedBy(2));
      renewals.drainPermits();
      renewals.acquire(3);
      upkeepAfter(Duration.ZERO);
    }
    write.commit(0, List.of(output));
    transactions.commit(flinks);

    assertBothHold(List.of("a"));
  }

  @Test
  void aDroppedStreamFailsAnUndecidedWriteButDoesNotHoldUpADecidedOne() {
    AtomicBoolean down = new AtomicBoolean(true);
    Transactions driver =
        beforeEachChange(
                key -> {
                  if (key.partitionKey() != null && down.get()) {
                    throw new Crash();
                  }
                })
            .transactions();
    assertThatThrownBy(() -> writeToBoth(driver, QUERY, 0, "a")).isInstanceOf(Crash.class);
    LeasedWrite undecided = transactions.begin(null, List.of());
    List<StagedOutput> outputs = List.of(task(undecided, left, "x"), task(undecided, right, "x"));
    warehouse.api().dropStream(right.id());

    assertFails(NOT_FOUND, () -> undecided.commit(0, outputs), "default.right", "dropped");
    LeasedWrite next = transactions.begin(QUERY, List.of());
    next.commit(1, List.of(task(next, left, "b")));

    assertThat(warehouse.values(left, 0)).containsExactly("a", "b");
  }

  @Test
  void oldAnswersThatHideAStreamNeverPassForItsDrop() {
    Transactions driver =
        warehouse
            .throughMetadata(
                store ->
                    new ForwardingMetadataStore(store) {
                      @Override
                      public Optional<Entry> get(Key key) {
                        return key.path().endsWith("/default/right") && isPledged()
                            ? Optional.empty()
                            : super.get(key);
                      }
                    })
            .transactions();

    assertFails(
        NOT_FOUND,
        () -> writeToBoth(driver, QUERY, 0, "a"),
        "not all of it is visible",
        "nor its drop");

    writeToBoth(transactions, QUERY, 1, "b");
    assertThat(warehouse.values(right, 0)).containsExactly("a", "b");
  }

  private boolean isPledged() {
    return !warehouse.storage().objects().list(WriteRemains.WRITE_MANIFESTS).isEmpty();
  }

  @Test
  void zombiesAndSuccessorsOnAnUnreliableStoreCommitEachEpochOnce() throws Exception {
    List<UnreliableMetadataStore> stores = new ArrayList<>();
    List<Transactions> drivers = new ArrayList<>();
    for (long seed : new long[] {1, 2, 3}) {
      drivers.add(
          warehouse
              .throughMetadata(
                  store -> {
                    stores.add(new UnreliableMetadataStore(store, seed));
                    return stores.get(stores.size() - 1);
                  })
              .transactions());
    }
    int epochs = 8;

    List<Long> commits =
        Race.run(
            drivers.size(),
            driver ->
                IntStream.range(0, epochs)
                    .filter(e -> writeToBoth(drivers.get(driver), QUERY, e, e + "a", e + "b"))
                    .count());
    stores.forEach(UnreliableMetadataStore::deliverAll);

    assertThat(commits.stream().mapToLong(Long::longValue).sum()).isEqualTo(epochs);
    assertBothHold(
        IntStream.range(0, 2 * epochs).mapToObj(i -> i / 2 + (i % 2 == 0 ? "a" : "b")).toList());
  }

  @Test
  void manyTasksAreIndexedSideBySideAndEachKeepsItsOrderThroughACrash() {
    int tasks = CommitFinisher.MAX_ORDERED_WRITERS + 20;
    CountDownLatch together = new CountDownLatch(4);
    AtomicInteger appends = new AtomicInteger();
    AtomicInteger others = new AtomicInteger();
    LeasedWrite write =
        beforeEachChange(
                key -> {
                  if (key.partitionKey() == null) {
                    others.incrementAndGet();
                    return;
                  }
                  together.countDown();
                  try {
                    together.await();
                  } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                  }
                  if (appends.incrementAndGet() % 100 == 0) {
                    throw new Crash();
                  }
                })
            .transactions()
            .begin(null, List.of(left.ref()));
    List<StagedOutput> outputs =
        IntStream.range(0, tasks)
            .mapToObj(
                t -> t % 10 == 0 ? task(write, left, t + "a", t + "b") : task(write, left, t + "a"))
            .toList();

    assertThatThrownBy(() -> write.commit(0, outputs)).isInstanceOf(Crash.class);
    upkeepAfter(Duration.ofMinutes(1));

    assertThat(others.get()).isLessThan(10);
    List<String> values = warehouse.values(left, 0);
    assertThat(values).hasSize(tasks + (tasks + 9) / 10).doesNotHaveDuplicates();
    for (int t = 0; t < tasks; t += 10) {
      assertThat(values).containsSubsequence(t + "a", t + "b");
    }
  }
}
