package dev.lakestream.flink;

import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Message;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class LakestreamSourceTest extends LakeTest {

  private LakestreamSourceBuilder<String> builder() {
    return LakestreamSource.<String>builder()
        .setWarehouse(lake.folder.toString())
        .setStreams("t")
        .setValueOnlyDeserializer(new SimpleStringSchema());
  }

  private static DataStream<String> read(
      Configuration config, LakestreamSourceBuilder<String> builder) {
    return LocalFlink.environment(config)
        .fromSource(builder.build(), WatermarkStrategy.noWatermarks(), "source")
        .uid("source");
  }

  private static Configuration checkpointed() {
    return LocalFlink.streaming()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(50));
  }

  private static List<String> ids(int from, int until) {
    return IntStream.range(from, until).mapToObj(id -> "{\"id\":" + id + "}").toList();
  }

  private static List<String> take(Iterator<String> elements, int count) {
    return Stream.generate(elements::next).limit(count).toList();
  }

  @Test
  void tailsAcrossCompactionAndFindsNewPartitions() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "1"));
    lake.writeIds("t", 0, 5, 1);
    LakestreamSourceBuilder<String> source =
        builder().setPartitionDiscoveryInterval(Duration.ofMillis(50));
    try (CloseableIterator<String> elements =
        read(LocalFlink.streaming(), source).executeAndCollect()) {
      assertThat(take(elements, 5)).isEqualTo(ids(0, 5));
      lake.writeIds("t", 5, 10, 1);
      lake.compact("t");
      assertThat(take(elements, 5)).isEqualTo(ids(5, 10));
      lake.catalog.setStreamOptions(StreamId.parse("t"), Map.of("partitions", "3"));
      lake.writeIds("t", 10, 20, 3);
      assertThat(take(elements, 10)).containsExactlyInAnyOrderElementsOf(ids(10, 20));
      lake.catalog.dropStream(StreamId.parse("t"));
      assertThat(failureOf(elements::next)).contains("default.t", "dropped");
    }
  }

  /** Fails once, in the middle of a batch, after a checkpoint that holds some records. */
  private static final class FailOnce implements MapFunction<String, String>, CheckpointListener {
    static final AtomicBoolean FAILED = new AtomicBoolean();
    private int seen;
    private int checkpointsSinceFirst;
    private int sinceCheckpoints;

    @Override
    public String map(String element) throws InterruptedException {
      seen++;
      if (!FAILED.get()) {
        Thread.sleep(5);
        if (checkpointsSinceFirst >= 2 && ++sinceCheckpoints > 3 && !FAILED.getAndSet(true)) {
          throw new IllegalStateException("Injected");
        }
      }
      return element;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      checkpointsSinceFirst += seen > 0 ? 1 : 0;
    }
  }

  @Test
  void aFailoverLosesAndRepeatsNothingAndTheCursorEndsAtTheEnd() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    lake.writeIds("t", 0, 6000, 3);
    lake.compact("t");
    lake.writeIds("t", 6000, 9000, 3);
    FailOnce.FAILED.set(false);

    List<String> elements =
        read(
                LocalFlink.withRestarts(checkpointed(), 1),
                builder().setBounded(OffsetsInitializer.latest()).setCursor("job"))
            .map(new FailOnce())
            .executeAndCollect(20_000);

    assertThat(FailOnce.FAILED).isTrue();
    assertThat(elements.stream().sorted().toList())
        .isEqualTo(ids(0, 9000).stream().sorted().toList());
    for (int partition = 0; partition < 3; partition++) {
      assertThat(lake.log("t", partition).listCursors()).isEqualTo(Map.of("job", 3000L));
    }
  }

  @Test
  void aRestoreGoesOnFromTheOffsetsThatLatestMeantAndOnlyInTheSameStream(@TempDir Path savepoints)
      throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "2"));
    lake.create("other", "id INT", Map.of());
    lake.writeIds("t", 0, 4, 2);
    LakestreamSourceBuilder<String> source =
        builder().setStartingOffsets(OffsetsInitializer.latest()).setCursor("job");
    DataStream<String> first = read(checkpointed(), source);
    first.sinkTo(new DiscardingSink<>());
    JobClient job = first.getExecutionEnvironment().executeAsync();
    while (lake.log("t", 0).listCursors().isEmpty()) {
      Thread.sleep(20);
    }
    String savepoint =
        job.stopWithSavepoint(false, savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();

    lake.catalog.setStreamOptions(StreamId.parse("t"), Map.of("partitions", "3"));
    lake.writeIds("t", 4, 10, 3);
    Configuration restored =
        LocalFlink.streaming()
            .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
            .set(CoreOptions.DEFAULT_PARALLELISM, 3);
    assertThat(read(restored, source).executeAndCollect(6))
        .containsExactlyInAnyOrderElementsOf(ids(4, 10));

    assertThat(failureOf(() -> read(restored, builder().setStreams("other")).executeAndCollect(1)))
        .contains("holds offsets of stream default.t, but the source now reads [default.other]");
    lake.catalog.dropStream(StreamId.parse("t"));
    lake.create("t", "id INT", Map.of("partitions", "2"));
    lake.writeIds("t", 0, 10, 2);
    assertThat(failureOf(() -> read(restored, source).executeAndCollect(1)))
        .contains("Stream default.t was dropped", "start without the old state");
  }

  /** Gives "subtask timestamp element". */
  private static final class Describe extends ProcessFunction<String, String> {
    @Override
    public void processElement(String element, Context context, Collector<String> out) {
      int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      out.collect(subtask + " " + context.timestamp() + " " + element);
    }
  }

  private static final class Positions implements RecordDeserializer<String> {
    @Override
    public void deserialize(StreamRecord record, Collector<String> out) {
      out.collect(
          record.stream().name()
              + record.partition()
              + "@"
              + record.offset()
              + (record.value() == null ? " tombstone" : ""));
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }
  }

  @Test
  void spreadsPartitionsEvenlyWithNeighboursTogetherAndKeepsTimestamps() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    lake.create("u", "id INT", Map.of("partitions", "1"));
    lake.writeIds("t", 0, 4, 3);
    lake.write("u", List.of(Message.of(null).withTimestamp(7)));
    LakestreamSourceBuilder<String> source =
        builder()
            .setStreams("t", "u")
            .setDeserializer(new Positions())
            .setStartingOffsets(OffsetsInitializer.offsets(Map.of("t", Map.of(0, 1L))))
            .setBounded(OffsetsInitializer.latest());
    assertThat(read(LocalFlink.streaming(), source).process(new Describe()).executeAndCollect(10))
        .containsExactlyInAnyOrder(
            "0 3000 t0@1", "0 1000 t1@0", "1 2000 t2@0", "1 7 u0@0 tombstone");
  }

  @Test
  void aMissingStreamFailsTheJobInsteadOfRestartingIt() {
    Configuration forever = LocalFlink.withRestarts(checkpointed(), Integer.MAX_VALUE);
    assertThat(failureOf(() -> read(forever, builder()).executeAndCollect(1)))
        .contains("Stream default.t does not exist");
  }

  @Test
  void buildChecksItsArguments() {
    assertThatThrownBy(() -> LakestreamSource.builder().build())
        .hasMessageContaining("'warehouse' is missing");
    assertThatThrownBy(() -> builder().setStreams().build()).hasMessageContaining("setStreams");
    assertThatThrownBy(() -> builder().setStreams("a b").build()).hasMessageContaining("'a b'");
    assertThatThrownBy(() -> builder().setOption("nope", "1").build())
        .hasMessageContaining("'nope'");
    assertThatThrownBy(() -> builder().setStreamPattern(Pattern.compile("t")).build())
        .hasMessageContaining("more than one way");
    assertThatThrownBy(() -> builder().setStreams().setPartitions(Map.of("t", Set.of(-1))).build())
        .hasMessageContaining("partitions [-1] of stream t");
    assertThatThrownBy(
            () ->
                builder()
                    .setStreams()
                    .setPartitions(Map.of("t", Set.of(0)))
                    .setStartingOffsets(OffsetsInitializer.offsets(Map.of("t", Map.of(1, 0L))))
                    .build())
        .hasMessageContaining("for partition 1 of stream default.t");
    assertThatThrownBy(
            () ->
                builder()
                    .setUnbounded(OffsetsInitializer.offsets(Map.of("t", Map.of(0, -2L))))
                    .build())
        .hasMessageContaining("offset -2");
    assertThatThrownBy(() -> builder().setStartingOffsets(OffsetsInitializer.cursor("")).build())
        .hasMessageContaining("OffsetsInitializer.cursor");
    assertThatThrownBy(() -> builder().setSplitSize(MemorySize.ZERO).build())
        .hasMessageContaining("setSplitSize");
    assertThatThrownBy(() -> builder().setCursor("").build()).hasMessageContaining("cursor");
    assertThatThrownBy(
            () -> builder().setPartitionDiscoveryInterval(Duration.ofSeconds(-1)).build())
        .hasMessageContaining("zero for never");
    assertThatThrownBy(
            () -> builder().setBounded(OffsetsInitializer.offsets(Map.of("u", Map.of()))).build())
        .hasMessageContaining("Offsets are given for [default.u]");
    assertThatThrownBy(
            () ->
                LakestreamSource.builder()
                    .setWarehouse(lake.folder.toString())
                    .setStreams("t")
                    .build())
        .hasMessageContaining("no deserializer");
  }
}
