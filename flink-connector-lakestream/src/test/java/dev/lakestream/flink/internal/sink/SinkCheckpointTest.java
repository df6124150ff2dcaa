package dev.lakestream.flink.internal.sink;

import static java.util.stream.LongStream.range;
import static org.apache.flink.connector.base.DeliveryGuarantee.AT_LEAST_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.flink.LocalFlink;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.internal.warehouse.Warehouse;
import java.time.Duration;
import java.time.InstantSource;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SinkCheckpointTest extends SinkJobTest {
  @Test
  void recordsAppearOnceAndOnlyAtTheirCheckpointWhateverFails() throws Exception {
    start(graph(LocalFlink.withRestarts(checkpointed(), 4), sink(null), 2, 1000));

    emitUpTo(100);
    savepoint();
    assertThat(openTransactions()).isEqualTo(2);
    GatedIds.failing = true;
    emitUpTo(100);

    savepoint();
    emitUpTo(200);
    savepoint();
    emitUpTo(300);
    assertThat(visible()).isEmpty();
    checkpoint();
    awaitVisible(300);
    assertVisible(range(0, 300));
    // Two were left by the failure before the first checkpoint.
    await(() -> openTransactions() == 0);

    emitUpTo(400);
    savepoint();
    emitUpTo(500);
    FaultySink.FAIL_BEFORE_COMMIT.set(true);
    checkpoint();
    awaitVisible(500);
    assertVisible(range(0, 500));

    emitUpTo(600);
    FaultySink.FAIL_AFTER_COMMIT.set(true);
    checkpoint();
    await(() -> FaultySink.WRITER_METRICS.size() == 8);

    FaultySink.FAIL_AT_ID.set(900);
    runToEnd();
    assertVisible(range(0, 1000));
    assertThat(openTransactions()).isZero();
    assertThat(FaultySink.WRITER_METRICS).as("two writers in each of five attempts").hasSize(10);
  }

  @Test
  void rescalingCommitsWhatEachSavepointHolds() throws Exception {
    start(graph(checkpointed(), sink(null), 2, 1000));
    emitUpTo(200);
    String pendingOfTwo = savepoint();
    cancel();

    restore(graph(checkpointed(), sink(null), 5, 1000), pendingOfTwo);
    emitUpTo(400);
    assertVisible(range(0, 200));
    savepoint();
    emitUpTo(500);
    String pendingOfFive = savepoint();
    emitUpTo(600);
    savepoint();
    cancel();

    restore(graph(checkpointed(), sink(null), 1, 1000), pendingOfFive);
    runToEnd();
    assertVisible(range(0, 1000));
    assertThat(openTransactions()).isZero();
  }

  /** To the stores, such a job is the same as a writer that slept through its successor's start. */
  @Test
  void aRestoreThatCompletesNoCheckpointGivesUpNothing() throws Exception {
    start(graph(checkpointed(), sink(null), 2, 300));
    emitUpTo(100);
    String older = savepoint();
    emitUpTo(200);
    String newer = savepoint();
    cancel();

    restore(graph(checkpointed(), sink(null), 2, 300), older);
    emitUpTo(200);
    cancel();

    restore(graph(checkpointed(), sink(null), 2, 300), newer);
    runToEnd();
    assertVisible(range(0, 300));
  }

  @Test
  void anOlderSavepointWritesAgainEvenUnderTheSameJobId() throws Exception {
    JobGraph first = graph(checkpointed(), sink(null), 2, 700);
    start(first);
    emitUpTo(100);
    String old = savepoint();
    for (int limit = 200; limit <= 600; limit += 100) {
      emitUpTo(limit);
      checkpoint();
    }
    awaitVisible(600);
    cancel();

    restartCluster();
    JobGraph second = graph(checkpointed(), sink(null), 2, 700);
    second.setJobID(first.getJobID());
    restore(second, old);
    runToEnd();
    assertVisible(range(0, 600), range(100, 700));
  }

  @Test
  void inputThatEndsBetweenCheckpointsIsCommittedWhole() throws Exception {
    start(graph(checkpointed(), sink(null), 2, 1000));
    emitUpTo(400);
    checkpoint();
    awaitVisible(400);

    runToEnd();

    assertVisible(range(0, 1000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stopWithSavepointCommitsEverything(boolean drain) throws Exception {
    start(graph(checkpointed(), sink(null), 2, GatedIds.ENDLESS));
    emitUpTo(400);
    checkpoint();
    emitUpTo(1000);

    stopWithSavepoint(drain);

    assertVisible(range(0, 1000));
  }

  @Test
  void aPendingCommitOutlivesEveryTimeoutAndCleanup() throws Exception {
    String checkpoint = stopBetweenCheckpointAndCommit();
    try (Warehouse opened = Warehouse.open(warehouse)) {
      Storage now = opened.storage();
      Storage nextYear =
          new Storage(
              now.objects(),
              now.metadata(),
              InstantSource.offset(now.clock(), Duration.ofDays(365)),
              now.ids(),
              now.executor(),
              now.sleeper());
      StreamDescriptor stream = opened.streams().load(STREAM);
      new Transactions(nextYear, opened.streams()).finishAbandoned(stream.ref());
      opened.materializer().compactAll(stream);
    }
    assertThat(visible()).isEmpty();

    restore(graph(checkpointed(), sink(null), 1, 200), checkpoint);
    runToEnd();

    assertVisible(range(0, 200));
  }

  @Test
  void aPendingCommitThatWasGivenUpFailsTheRestoreByName() throws Exception {
    String checkpoint = stopBetweenCheckpointAndCommit();
    String transaction;
    try (Warehouse opened = Warehouse.open(warehouse)) {
      StagedWork staged = new StagedWork(opened.storage(), opened.streams().load(STREAM).ref());
      transaction = staged.abort(staged.list()).get(0).id();
    }

    restore(graph(checkpointed(), sink(null), 1, 200), checkpoint);

    assertThatThrownBy(this::runToEnd)
        .rootCause()
        .hasMessageContainingAll(transaction, "default.ids", "Its records are not in the stream");
    assertThat(visible()).isEmpty();
  }

  private String stopBetweenCheckpointAndCommit() throws Exception {
    Configuration config =
        checkpointed()
            .set(
                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                folder.resolve("checkpoints").toUri().toString())
            .set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    start(graph(config, sink(null), 1, 200));
    emitUpTo(100);
    FaultySink.FAIL_BEFORE_COMMIT.set(true);
    String checkpoint = checkpoint();
    assertThatThrownBy(this::awaitEnd).hasStackTraceContaining("Injected sink failure");
    return checkpoint;
  }

  @Test
  void pendingCommitsSurviveAChangeOfGuaranteeOrOfCheckpointing() throws Exception {
    start(graph(checkpointed(), sink(null), 2, 1000));
    emitUpTo(100);
    String pending = savepoint();
    cancel();

    restore(graph(checkpointed(), sink(AT_LEAST_ONCE), 2, 1000), pending);
    emitUpTo(200);
    String flushed = stopWithSavepoint(false);
    assertVisible(range(0, 200));

    restore(graph(checkpointed(), sink(null), 2, 1000), flushed);
    emitUpTo(300);
    pending = savepoint();
    cancel();
    assertVisible(range(0, 200));

    restore(graph(LocalFlink.streaming(), sink(null), 2, 1000), pending);
    runToEnd();
    assertVisible(range(0, 1000));
  }

  @Test
  void atLeastOnceShowsRecordsWithoutACheckpointAndLosesNone() throws Exception {
    start(graph(LocalFlink.withRestarts(checkpointed(), 1), sink(AT_LEAST_ONCE), 2, 300));
    emitUpTo(100);
    checkpoint();
    assertVisible(range(0, 100));
    emitUpTo(200);
    awaitVisible(200);

    GatedIds.failing = true;
    emitUpTo(200);
    runToEnd();
    assertVisible(range(0, 200), range(100, 300));
  }

  @Test
  void stateDoesNotFitAStreamThatWasCreatedAgain() throws Exception {
    start(graph(checkpointed(), sink(null), 2, 1000));
    emitUpTo(100);
    String savepoint = stopWithSavepoint(false);
    catalog.dropStream(STREAM);
    createStream(STREAM);

    restore(graph(checkpointed(), sink(AT_LEAST_ONCE), 2, 1000), savepoint);
    assertThatThrownBy(this::runToEnd)
        .hasStackTraceContaining("Stream default.ids was dropped after this job");
    assertThat(visible()).isEmpty();
  }
}
