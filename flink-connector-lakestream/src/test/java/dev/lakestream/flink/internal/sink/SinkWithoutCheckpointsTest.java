package dev.lakestream.flink.internal.sink;

import static java.util.stream.LongStream.range;
import static org.apache.flink.connector.base.DeliveryGuarantee.EXACTLY_ONCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.flink.LocalFlink;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SinkWithoutCheckpointsTest extends SinkJobTest {
  /** In streaming mode the committer's failure also reruns the writers, after their commit. */
  @ParameterizedTest
  @EnumSource
  void boundedInputIsWrittenOnceThoughWritersAndCommitterRerun(RuntimeExecutionMode mode)
      throws Exception {
    Configuration config = LocalFlink.streaming().set(ExecutionOptions.RUNTIME_MODE, mode);
    FaultySink sink = sink(mode == RuntimeExecutionMode.STREAMING ? EXACTLY_ONCE : null);
    FaultySink.FAIL_AT_ID.set(900);
    FaultySink.FAIL_BEFORE_COMMIT.set(true);
    FaultySink.FAIL_AFTER_COMMIT.set(true);

    start(graph(LocalFlink.withRestarts(config, 3), sink, 3, 1000));
    runToEnd();

    assertThat(FaultySink.FAIL_AFTER_COMMIT).isFalse();
    assertThat(FaultySink.WRITER_METRICS).hasSizeGreaterThan(3);
    // Batch mode sorts by key, which keeps no order within a key.
    assertThat(visible()).containsExactlyInAnyOrderElementsOf(range(0, 1000).boxed().toList());
    assertThat(openTransactions()).isZero();
  }

  @Test
  void eachExecutionOfASinkOrOfAGraphWrites() throws Exception {
    FaultySink sink = sink(EXACTLY_ONCE);
    JobGraph graph = graph(LocalFlink.streaming(), sink, 2, 100);
    JobID firstJob = graph.getJobID();
    start(graph);
    runToEnd();

    graph.setJobID(new JobID());
    start(graph);
    runToEnd();

    restartCluster();
    JobGraph sameJobId = graph(LocalFlink.streaming(), sink, 2, 100);
    sameJobId.setJobID(firstJob);
    start(sameJobId);
    runToEnd();

    assertVisible(range(0, 100), range(0, 100), range(0, 100));
  }

  @Test
  void oneSinkObjectCanTakeSeveralDataStreams() throws Exception {
    FaultySink sink = sink(null);
    StreamExecutionEnvironment environment = LocalFlink.environment(LocalFlink.batch());
    environment.fromSequence(0, 0).sinkTo(sink);
    environment.fromSequence(1, 1).sinkTo(sink);
    start(environment.getStreamGraph().getJobGraph());
    awaitEnd();

    assertVisible(range(0, 2));
  }

  @Test
  void theDefaultShowsRecordsAsTheyCome() throws Exception {
    start(graph(LocalFlink.streaming(), sink(null), 1, GatedIds.ENDLESS));
    emitUpTo(10);
    awaitVisible(10);
    cancel();

    assertVisible(range(0, 10));
  }

  @Test
  void exactlyOnceRefusesUnboundedInput() {
    assertThatThrownBy(() -> graph(LocalFlink.streaming(), sink(EXACTLY_ONCE), 1, GatedIds.ENDLESS))
        .hasMessageContainingAll("default.ids", "execution.checkpointing.interval");
  }

  @Test
  void exactlyOnceRefusesASavepointRatherThanLoseWhatFollowsIt() throws Exception {
    start(graph(LocalFlink.streaming(), sink(EXACTLY_ONCE), 1, 100));
    emitUpTo(50);

    assertThatThrownBy(this::savepoint).hasStackTraceContaining("CheckpointException");
    assertThatThrownBy(this::runToEnd).hasStackTraceContaining("Cannot take a savepoint");
    assertThat(visible()).isEmpty();
  }
}
