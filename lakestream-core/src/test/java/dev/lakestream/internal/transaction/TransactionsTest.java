package dev.lakestream.internal.transaction;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.ForwardingMetadataStore;
import dev.lakestream.testing.LaggingMetadataStore;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest extends WarehouseTest {
  private final UUID lineage = UUID.randomUUID();
  private StreamDescriptor stream;
  private Transactions transactions;

  @BeforeEach
  void createStream() {
    stream = warehouse.create("events", "v STRING", "format", "raw", "partitions", "2");
    transactions = warehouse.sound().transactions();
  }

  /** Prepares one transaction with an object for each value, in both partitions. */
  private PreparedCommit prepare(long sequence, String... values) {
    try (StagedWriter writer = new StagedWriter(warehouse.storage(), stream, lineage, sequence)) {
      for (String value : values) {
        TestWarehouse.append(writer, 0, value);
        TestWarehouse.append(writer, 1, value);
        writer.flush();
      }
      return writer.prepare().orElseThrow();
    }
  }

  /** What a restore and then its first checkpoint do. */
  private void supersede(UUID restored, long nextSequence) {
    transactions
        .findSuperseded(stream.ref(), Map.of(restored, nextSequence))
        .forEach(transactions::giveUp);
  }

  /** Runs the action just before the first write of a record whose path holds the text. */
  private Warehouse beforeWriting(String pathPart, Runnable action) {
    AtomicBoolean due = new AtomicBoolean(true);
    return warehouse.throughMetadata(
        store ->
            new ForwardingMetadataStore(store) {
              @Override
              public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                if (key.path().contains(pathPart) && due.getAndSet(false)) {
                  action.run();
                }
                return super.putIf(key, value, expectedVersion);
              }
            });
  }

  private void dieAfterPledging(UUID decision, List<PreparedCommit> commits) {
    Runnable crash =
        () -> {
          throw new IllegalStateException("crash");
        };
    Transactions dying = beforeWriting("/decisions/", crash).transactions();
    assertThatThrownBy(() -> dying.commitOnce(decision, commits)).hasMessage("crash");
  }

  private List<StagedWork.Phase> phases() {
    return new StagedWork(warehouse.storage(), stream.ref())
        .list().stream().map(StagedWork.Transaction::phase).toList();
  }

  private void assertStreamHolds(String... values) {
    assertThat(warehouse.values(stream, 0)).containsExactly(values);
    assertThat(warehouse.values(stream, 1)).containsExactly(values);
  }

  /** Runs the action just before the append of that number, counting from 1. */
  private Transactions interruptedAt(int append, Runnable action) {
    AtomicInteger appends = new AtomicInteger();
    return warehouse
        .throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Entry append(Key prefix, byte[] value, long... deltas) {
                    if (appends.incrementAndGet() == append) {
                      action.run();
                    }
                    return super.append(prefix, value, deltas);
                  }
                })
        .transactions();
  }

  private void crashMidway(Consumer<Transactions> commit) {
    Transactions crashing =
        interruptedAt(
            3,
            () -> {
              throw new IllegalStateException("crash");
            });
    assertThatThrownBy(() -> commit.accept(crashing)).hasMessage("crash");
  }

  @Test
  void aSlowCommitOfSeveralTransactionsIsNotOvertaken() {
    List<PreparedCommit> commits = List.of(prepare(0, "a"), prepare(1, "b"));
    StagingRecords records = new StagingRecords(warehouse.storage());
    UUID decision = UUID.randomUUID();
    Transactions crashing =
        interruptedAt(
            1,
            () -> {
              throw new IllegalStateException("crash");
            });
    assertThatThrownBy(() -> crashing.commitOnce(decision, commits)).hasMessage("crash");
    warehouse.clock.advance(Duration.ofMinutes(2));
    assertThat(records.decide(commits.get(0))).isTrue();

    transactions.finishAbandoned(stream.ref());
    assertThat(warehouse.values(stream, 0)).doesNotContain("b");

    warehouse.clock.advance(Duration.ofMinutes(2));
    transactions.finishAbandoned(stream.ref());
    assertStreamHolds("a", "b");
  }

  @Test
  void aStaleAbsenceIsNotTakenForADrop() {
    Warehouse lagging =
        warehouse.throughMetadata(
            store -> new LaggingMetadataStore(store, "/lakestream/streams/", 3));

    assertThat(lagging.streams().find(stream.ref())).contains(stream);
    warehouse.sound().streams().drop(stream.id());
    assertThat(lagging.streams().find(stream.ref())).isEmpty();
  }

  @Test
  void recordsAppearAtTheCommitAndOnlyOnceHoweverLateOrOften() {
    PreparedCommit commit = prepare(0, "a", "b");
    assertStreamHolds();
    warehouse.clock.advance(Duration.ofDays(7));
    transactions.commit(commit);
    transactions.commit(commit);
    assertStreamHolds("a", "b");
    assertThat(warehouse.index(stream, 0).fetchEndOffset()).isEqualTo(2);
    assertThat(new StagingRecords(warehouse.storage()).list(stream.ref())).isEmpty();
  }

  @Test
  void aHalfDoneCommitIsFinishedEvenAfterItsFirstHalfWasCompacted() {
    PreparedCommit commit = prepare(0, "a", "b", "c");
    crashMidway(crashing -> crashing.commit(commit));
    warehouse.sound().materializer().compactAll(stream);
    supersede(lineage, 0);
    transactions.commit(commit);
    assertStreamHolds("a", "b", "c");
    assertThat(Offsets.latest(warehouse.storage(), stream)).containsOnly(3L);
  }

  @Test
  void anyoneFinishesADecidedCommitButNeverAnOpenOne() {
    PreparedCommit decided = prepare(0, "a", "b");
    prepare(1, "open");
    crashMidway(crashing -> crashing.commit(decided));
    warehouse.clock.advance(Duration.ofMinutes(2));
    transactions.finishAbandoned(stream.ref());
    assertStreamHolds("a", "b");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 60})
  void aCommitterThatWakesUpAfterItsSuccessorAddsNothing(int minutesAsleep) {
    PreparedCommit commit = prepare(0, "a", "b");
    PreparedCommit next = prepare(1, "c");
    interruptedAt(
            1,
            () -> {
              transactions.commit(commit);
              transactions.commit(next);
              warehouse.sound().materializer().compactAll(stream);
              warehouse.clock.advance(Duration.ofMinutes(minutesAsleep));
            })
        .commit(commit);
    assertStreamHolds("a", "b", "c");
  }

  @Test
  void aRestoreGivesUpOnlyItsOwnNewerWorkAndWhoeverNeedsThatFailsLoudly() {
    PreparedCommit inState = prepare(0, "a");
    PreparedCommit newer = prepare(1, "b");
    supersede(UUID.randomUUID(), 0);
    supersede(lineage, 1);
    transactions.commit(inState);
    assertFails(
        DATA_LOSS,
        () -> transactions.commit(newer),
        "default.events",
        newer.stagingId(),
        "given up");
    assertStreamHolds("a");
  }

  @Test
  void aWriterThatWakesAfterItsSuccessorAbortsNothingOfThatOne() {
    PreparedCommit lost = prepare(0, "lost");
    List<PreparedCommit> found = transactions.findSuperseded(stream.ref(), Map.of(lineage, 0L));
    PreparedCommit successors = prepare(0, "a");

    // One was paused before it asked, and gets no further. Another was paused after its checkpoint.
    assertThat(transactions.findSuperseded(stream.ref(), Map.of(lineage, 0L)))
        .containsExactlyInAnyOrder(lost, successors);
    found.forEach(transactions::giveUp);

    transactions.commit(successors);
    assertStreamHolds("a");
    assertThat(phases()).containsExactly(StagedWork.Phase.ABORTED);
  }

  @Test
  void pledgesThatNoDecisionFollowsEndAfterAnHourAndTheJobCanStillRunAgain() {
    UUID decision = UUID.randomUUID();
    List<PreparedCommit> first = List.of(prepare(0, "lost"));
    for (int tries = 0; tries < 2; tries++) {
      dieAfterPledging(decision, first);
      warehouse.clock.advance(Duration.ofMinutes(59));
      transactions.finishAbandoned(stream.ref());
      assertThat(phases()).containsExactly(StagedWork.Phase.PLEDGED);
    }

    warehouse.clock.advance(Duration.ofMinutes(1));
    transactions.finishAbandoned(stream.ref());
    assertThat(StagingFloors.fetch(warehouse.storage(), stream.ref())).isEmpty();
    assertFails(DATA_LOSS, () -> transactions.commitOnce(decision, first), "Run it again");

    transactions.commitOnce(decision, List.of(prepare(0, "a")));
    assertStreamHolds("a");
  }

  @Test
  void aDecisionThatIsStillOnItsWayLosesToAWithdrawal() {
    List<PreparedCommit> commits = List.of(prepare(0, "a"), prepare(1, "b"));
    Decisions operator = new Decisions(warehouse.storage());
    Transactions slow =
        beforeWriting("/decisions/", () -> operator.withdraw(commits.get(1))).transactions();

    assertFails(DATA_LOSS, () -> slow.commitOnce(UUID.randomUUID(), commits), "given up");
    assertStreamHolds();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/decisions/", "/staging/"})
  void aWithdrawalLosesToADecisionThatOvertakesIt(String pausedAt) {
    UUID decision = UUID.randomUUID();
    List<PreparedCommit> commits = List.of(prepare(0, "a"));
    dieAfterPledging(decision, commits);
    Runnable decide = () -> new Decisions(warehouse.storage()).propose("" + decision, commits);

    new Decisions(beforeWriting(pausedAt, decide).storage()).withdraw(commits.get(0));

    warehouse.clock.advance(Duration.ofHours(2));
    transactions.finishAbandoned(stream.ref());
    assertStreamHolds("a");
  }

  @Test
  void aCommitterThatWasOutvotedWhileItPledgedReportsNoLoss() {
    UUID decision = UUID.randomUUID();
    List<PreparedCommit> first = List.of(prepare(0, "a"));
    PreparedCommit rerun = prepare(0, "a");
    Runnable overtake =
        () -> {
          new Decisions(warehouse.storage()).propose("" + decision, List.of(rerun));
          transactions.giveUp(first.get(0));
        };

    beforeWriting("/staging/", overtake).transactions().commitOnce(decision, first);
    assertStreamHolds("a");
  }

  @Test
  void aJobThatLosesTheReplyToItsDecisionIsNotSimplyCalledFailed() {
    Transactions cutOff =
        warehouse
            .throughMetadata(
                store ->
                    new ForwardingMetadataStore(store) {
                      private volatile boolean down;

                      @Override
                      public Optional<Entry> get(Key key) {
                        if (down) {
                          throw UNAVAILABLE.error("Connection lost");
                        }
                        return super.get(key);
                      }

                      @Override
                      public Optional<Entry> putIf(Key key, byte[] value, long expectedVersion) {
                        Optional<Entry> written = super.putIf(key, value, expectedVersion);
                        down = key.path().contains("/decisions/");
                        return down ? Optional.empty() : written;
                      }
                    })
            .transactions();
    List<PreparedCommit> commits = List.of(prepare(0, "a"));

    assertFails(
        UNAVAILABLE, () -> cutOff.commitOnce(UUID.randomUUID(), commits), "may or may not be");
    warehouse.clock.advance(Duration.ofMinutes(2));
    transactions.finishAbandoned(stream.ref());
    assertStreamHolds("a");
  }

  @Test
  void aStaleReadCannotPassOffAnOpenTransactionAsFinished() {
    PreparedCommit commit = prepare(0, "a");
    AtomicBoolean stale = new AtomicBoolean(true);
    warehouse
        .throughMetadata(
            store ->
                new ForwardingMetadataStore(store) {
                  @Override
                  public Optional<Entry> get(Key key) {
                    return key.name().equals(commit.stagingId()) && stale.getAndSet(false)
                        ? Optional.empty()
                        : super.get(key);
                  }
                })
        .transactions()
        .commit(commit);
    assertStreamHolds("a");
  }

  @Test
  void theFirstListUnderADecisionWinsEvenIfItsCommitterDies() {
    UUID decision = UUID.randomUUID();
    List<PreparedCommit> first = List.of(prepare(0, "a", "b"), prepare(1, "c"));
    crashMidway(crashing -> crashing.commitOnce(decision, first));
    supersede(lineage, 0);

    List<PreparedCommit> rerun = List.of(prepare(0, "a", "b"), prepare(1, "c"));
    transactions.commitOnce(decision, rerun);
    transactions.commitOnce(decision, first);
    assertStreamHolds("a", "b", "c");
    assertFails(DATA_LOSS, () -> transactions.commit(rerun.get(0)), "given up");
  }

  @Test
  void aCommitToADroppedStreamFails() {
    PreparedCommit commit = prepare(0, "a");
    warehouse.api().dropStream(stream.id());
    warehouse.create("events", "v STRING", "format", "raw");
    assertFails(NOT_FOUND, () -> transactions.commit(commit), "default.events", "dropped");
  }
}
