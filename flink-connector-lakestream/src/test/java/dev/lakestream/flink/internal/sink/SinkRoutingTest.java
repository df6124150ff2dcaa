package dev.lakestream.flink.internal.sink;

import static java.util.stream.LongStream.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LakestreamPartitioner;
import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LakestreamSinkBuilder;
import dev.lakestream.flink.LocalFlink;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.warehouse.Warehouse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sinks that choose a stream for each record, or whose streams change under them. */
class SinkRoutingTest extends SinkJobTest {
  private static final StreamId ODD = StreamId.parse("odd");
  private static final StreamId LATE = StreamId.parse("late");

  @BeforeEach
  void createMoreStreams() {
    createStream(ODD);
    createStream(LATE);
  }

  /** Two spellings of one name must not reorder a key's records. */
  private static String streamOf(long id) {
    if (id % 2 == 0) {
      return id % 3 == 0 ? "ids" : "default.ids";
    }
    return id < 200 ? "odd" : "late";
  }

  private FaultySink routing(DeliveryGuarantee guarantee, boolean shuffle) {
    return new FaultySink(config(SinkStreams.any(), guarantee, shuffle), SinkRoutingTest::streamOf);
  }

  private void assertRouted(long count) {
    assertVisible(STREAM, range(0, count).filter(id -> id % 2 == 0));
    assertVisible(ODD, range(0, Math.min(count, 200)).filter(id -> id % 2 == 1));
    assertVisible(LATE, range(200, count).filter(id -> id % 2 == 1));
    assertThat(Stream.of(STREAM, ODD, LATE).map(this::openTransactions)).containsOnly(0L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRestoreGivesUpNewerWorkEvenInAStreamThatItsStateNeverSaw(boolean shuffle) throws Exception {
    start(graph(checkpointed(), routing(null, shuffle), 2, 1000));
    emitUpTo(100);
    String beforeLate = savepoint();
    emitUpTo(300);
    savepoint();
    cancel();
    assertThat(openTransactions(LATE)).isPositive();

    GatedIds.allowed = 100;
    restore(graph(checkpointed(), routing(null, shuffle), 4, 1000), beforeLate);
    emitUpTo(100);
    checkpoint();
    await(() -> Stream.of(STREAM, ODD, LATE).allMatch(stream -> openTransactions(stream) == 0));
    assertRouted(100);

    emitUpTo(400);
    String ofFour = savepoint();
    emitUpTo(500);
    savepoint();
    cancel();
    restore(graph(checkpointed(), routing(null, shuffle), 1, 1000), ofFour);
    runToEnd();
    assertRouted(1000);
  }

  @Test
  void aSubtaskAddedByAScaleUpGivesUpItsOwnWorkAfterAFailure() throws Exception {
    start(graph(checkpointed(), routing(null, false), 1, 1000));
    emitUpTo(100);
    String ofOne = stopWithSavepoint(false);
    restore(
        graph(LocalFlink.withRestarts(checkpointed(), 1), routing(null, false), 3, 1000), ofOne);
    emitUpTo(300);
    savepoint();

    GatedIds.failing = true;
    emitUpTo(300);
    runToEnd();

    assertRouted(1000);
  }

  @ParameterizedTest
  @CsvSource({"AT_LEAST_ONCE, false", "NONE, true", "EXACTLY_ONCE, true"})
  void everyGuaranteeRoutesInOrderAndSerializesOnce(DeliveryGuarantee guarantee, boolean shuffle)
      throws Exception {
    start(graph(LocalFlink.streaming(), routing(guarantee, shuffle), 3, 1000));
    runToEnd();

    assertRouted(1000);
    assertThat(FaultySink.SERIALIZED).hasValue(1000);
  }

  @Test
  void batchModeCommitsAllStreamsOnceThoughWritersAndCommitterRerun() throws Exception {
    FaultySink.FAIL_AT_ID.set(900);
    FaultySink.FAIL_AFTER_COMMIT.set(true);
    start(graph(LocalFlink.withRestarts(LocalFlink.batch(), 2), routing(null, false), 2, 1000));
    runToEnd();

    for (StreamId stream : List.of(STREAM, ODD, LATE)) {
      assertThat(visible(stream))
          .containsExactlyInAnyOrderElementsOf(
              range(0, 1000)
                  .filter(id -> StreamId.parse(streamOf(id)).equals(stream))
                  .boxed()
                  .toList());
    }
  }

  @Test
  void aShuffleGivesEachPartitionOneWriter() throws Exception {
    SinkConfig config = config(SinkStreams.only(STREAM), null, true);
    start(graph(checkpointed(), new FaultySink(config, id -> "ids"), 4, 1000));
    runToEnd();

    // One commit was made, so each writer of a partition has left one index record in it.
    assertThat(appendsPerPartition(STREAM)).containsOnly(1);
    assertVisible(range(0, 1000));
  }

  @Test
  void encodersThatSawDifferentSchemasDoNotCutEachOthersTransactionsShort() throws Exception {
    StreamId altered = StreamId.parse("altered");
    catalog.createStream(altered, "id STRING", Map.of("format", "json", "partitions", "3"));
    Duration never = Duration.ofDays(1);
    SinkConfig config =
        new SinkConfig(warehouse, SinkStreams.only(altered), null, never, never, true, null);
    Configuration interleaving = checkpointed().set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ZERO);
    start(graph(interleaving, new FaultySink(config, id -> "altered"), 2, 1000));
    emitUpTo(1);
    await(() -> FaultySink.SERIALIZED.get() == 1);
    try (Warehouse opened = Warehouse.open(warehouse)) {
      Column note = Column.of("note", ColumnType.STRING, true);
      opened.streams().alter(altered, columns -> columns.add(List.of(), note), same -> same);
    }
    for (int limit = 100; limit < 1000; limit += 100) {
      emitUpTo(limit);
    }
    runToEnd();

    assertThat(appendsPerPartition(altered)).allMatch(appends -> appends <= 2);
    assertVisible(altered, range(0, 1000));
  }

  private List<Integer> appendsPerPartition(StreamId stream) {
    List<Integer> counts = new ArrayList<>();
    try (Warehouse opened = Warehouse.open(warehouse)) {
      for (LogRef log : opened.streams().load(stream).logs()) {
        List<Append> appends = new ArrayList<>();
        new LogIndex(opened.storage(), log).searchAppends(0, LogIndex.UNBOUNDED, appends::add);
        counts.add(appends.size());
      }
    }
    return counts;
  }

  @Test
  void droppingOneOfManyStreamsLeavesTheSavepointUsable() throws Exception {
    start(graph(checkpointed(), routing(null, false), 2, 400));
    emitUpTo(300);
    String pending = savepoint();
    cancel();
    catalog.dropStream(ODD);

    restore(graph(checkpointed(), routing(null, false), 2, 400), pending);
    runToEnd();

    assertVisible(STREAM, range(0, 400).filter(id -> id % 2 == 0));
    assertVisible(LATE, range(200, 400).filter(id -> id % 2 == 1));
  }

  @ParameterizedTest
  @CsvSource({"AT_LEAST_ONCE, false", "EXACTLY_ONCE, false", "EXACTLY_ONCE, true"})
  void aRunningSinkBeginsToUseNewPartitions(DeliveryGuarantee guarantee, boolean shuffle)
      throws Exception {
    SinkConfig config = config(SinkStreams.only(STREAM), guarantee, shuffle);
    start(graph(checkpointed(), new FaultySink(config, id -> "ids"), 2, GatedIds.ENDLESS));
    long count = 100;
    emitUpTo(count);

    catalog.setStreamOptions(STREAM, Map.of("partitions", "4"));
    while (visible(STREAM, 3).isEmpty()) {
      count += 100;
      emitUpTo(count);
      checkpoint();
    }
    stopWithSavepoint(false);

    assertThat(visible()).containsExactlyInAnyOrderElementsOf(range(0, count).boxed().toList());
    for (int partition = 0; partition < 4; partition++) {
      assertThat(
              visible(STREAM, partition).stream()
                  .collect(Collectors.groupingBy(id -> id % FaultySink.KEYS)))
          .allSatisfy((key, ids) -> assertThat(ids).isSorted());
    }
  }

  @Test
  void aRecordWithNowhereToGoFailsTheJobWithTheReason() throws Exception {
    catalog.createStream(StreamId.parse("keyed"), "id BIGINT", Map.of("primary-key", "id"));
    Map<String, LakestreamSinkBuilder<Long>> failures =
        Map.of(
            "default.unnamed does not exist", builder().setStream("unnamed"),
            "default.missing does not exist", builder().setStreamSelector(id -> "missing"),
            "its stream is null", builder().setStreamSelector(id -> null),
            "Return one from 0 to 2",
                builder().setStream("ids").setPartitioner((id, key, value, stream, all) -> -1),
            "its primary key picks the partition",
                builder().setStream("keyed").setPartitioner(LakestreamPartitioner.fixed()));

    for (var failure : failures.entrySet()) {
      start(graph(LocalFlink.streaming(), failure.getValue().build(), 1, 10));
      assertThatThrownBy(this::runToEnd).rootCause().hasMessageContaining(failure.getKey());
    }
  }

  private LakestreamSinkBuilder<Long> builder() {
    return LakestreamSink.<Long>builder()
        .setOptions(warehouse.toOptions())
        .setValueSerializationSchema(id -> new byte[1]);
  }
}
