package dev.lakestream.flink;

import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.ScanSource;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceDiscoveryTest extends SourceJobTest {
  @TempDir Path savepoints;

  private LakestreamSourceBuilder<String> matching() {
    return places()
        .setStreamPattern(Pattern.compile("t\\d"))
        .setPartitionDiscoveryInterval(Duration.ofMillis(20));
  }

  private void create(String stream, int partitions, int recordsInEach) {
    lake.create(stream, "id INT", Map.of("partitions", Integer.toString(partitions)));
    lake.writeIds(stream, 0, partitions * recordsInEach, partitions);
  }

  private static List<Integer> splitsPerReader(Job<?> job, int readers) {
    return IntStream.range(0, readers)
        .mapToObj(reader -> job.metrics(reader + "\\.stream\\..*\\.currentOffset").size())
        .toList();
  }

  @Test
  void newStreamsAreReadFromTheirStartAndSpreadEvenlyAlsoAfterARestore() throws Exception {
    create("t1", 2, 1);
    create("other", 1, 1);
    LakestreamSourceBuilder<String> source =
        matching().setStartingOffsets(OffsetsInitializer.latest());
    Job<String> first = start(checkpointed(2), source);
    await(() -> first.metrics("currentOffset").size() == 2);
    create("t2", 2, 1);
    assertThat(first.take(2)).containsExactlyInAnyOrder("t2 0 0", "t2 1 0");
    assertThat(splitsPerReader(first, 2)).containsExactly(2, 2);
    Configuration restored = first.stop(savepoints, streaming(3));

    create("t3", 1, 1);
    lake.catalog.setStreamOptions(StreamId.parse("t1"), Map.of("partitions", "3"));
    writeSeconds("t1", 2, 0, 1);
    try (Job<String> second = start(restored, source)) {
      assertThat(second.take(2)).containsExactlyInAnyOrder("t3 0 0", "t1 2 0");
      await(() -> second.metrics("currentOffset").size() == 6);
      assertThat(splitsPerReader(second, 3)).containsExactly(2, 2, 2);
    }
  }

  @Test
  void aDroppedStreamIsNotConfusedWithItsSuccessor() throws Exception {
    Job<String> first =
        start(
            read(checkpointed(1), matching().build(), WatermarkStrategy.forMonotonousTimestamps()));
    create("t1", 1, 3);
    assertThat(first.take(3)).isEqualTo(placesOf("t1", 0, 0, 3));
    lake.catalog.dropStream(StreamId.parse("t1"));
    create("t1", 1, 0);
    writeSeconds("t1", 0, 100, 102);
    assertThat(first.take(2)).isEqualTo(placesOf("t1", 0, 0, 2));
    assertThat(first.metrics("currentOffset")).containsExactly(2L);
    // The dropped stream's split ends, or it would hold back the watermark.
    await(() -> first.metric("currentOutputWatermark") == 100_999);
    Configuration restored = first.stop(savepoints, streaming(1));

    writeSeconds("t1", 0, 2, 6);
    lake.catalog.dropStream(StreamId.parse("t1"));
    create("t1", 1, 1);
    assertThat(failureOf(() -> run(restored, matching())))
        .contains("offsets 2 to 5 of partition 0 of stream default.t1: the stream was dropped");
    try (Job<String> second = start(restored, matching().setSkipTrimmedOffsets(true))) {
      assertThat(second.take(1)).containsExactly("t1 0 0");
      assertThat(second.metric("numOffsetsSkipped")).isEqualTo(4);
    }
  }

  @Test
  void aPatternThatCanNeverMatchFails() {
    assertThat(
            failureOf(() -> run(streaming(1), matching().setBounded(OffsetsInitializer.latest()))))
        .contains("No stream matches the pattern 't\\d'");
  }

  /** Reads the column "id", wherever a stream has it. */
  private record Ids(List<Column> columns) implements Reading<RowBatch, Long> {
    @Override
    public Reading<RowBatch, Long> forStream(StreamDescriptor stream) {
      List<Column> found =
          stream.schema().userTableColumns().stream()
              .filter(column -> column.name().equals("id"))
              .toList();
      if (found.isEmpty()) {
        throw new IllegalArgumentException("No id in " + stream.id());
      }
      return new Ids(found);
    }

    @Override
    public StreamScanner<RowBatch> openScanner(
        Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
      return StreamScanner.ofRows(storage, columns, trimPolicy, listener);
    }

    @Override
    public LongVector offsets(RowBatch batch) {
      return batch.offsets();
    }

    @Override
    public void emit(LogRef log, RowBatch batch, int row, SourceOutput<Long> output) {
      output.collect(((LongVector) batch.rows().field(0)).get(row));
    }

    @Override
    public TypeInformation<Long> producedType() {
      return Types.LONG;
    }
  }

  @Test
  void eachStreamIsReadThroughItsOwnFieldIdsAndOneThatDoesNotFitIsRefused() throws Exception {
    lake.create("t1", "id INT, other INT", Map.of("partitions", "1"));
    lake.create("t2", "other INT, id INT", Map.of("partitions", "1"));
    lake.write("t1", List.of(TestLake.text("{\"id\":1,\"other\":-1}"), TestLake.text("bad")));
    lake.write("t2", List.of(TestLake.text("{\"id\":2,\"other\":-2}")));
    lake.compact("t2");
    lake.write("t2", List.of(TestLake.text("{\"id\":3,\"other\":-3}")));
    SourceSettings settings =
        new SourceSettings(lake.config(), StreamSelection.matching(Pattern.compile("t.")))
            .withDiscoveryInterval(Duration.ofMillis(20));
    Job<Long> job = start(read(streaming(1), new ScanSource<>(settings, new Ids(List.of()))));
    assertThat(job.take(3)).containsExactlyInAnyOrder(1L, 2L, 3L);
    assertThat(job.metric("numRecordsInErrors")).isEqualTo(1);
    lake.create("t3", "other INT", Map.of());
    assertThat(failureOf(job::takeAll)).contains("No id in default.t3");
  }
}
