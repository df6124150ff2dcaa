package dev.lakestream.flink;

import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.flink.OffsetsInitializer.MissingCursor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourcePositionsTest extends SourceJobTest {
  @TempDir Path savepoints;

  @Test
  void recordsWrittenDuringDowntimeAreReadEvenFromAPartitionThatWasSilent() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    lake.writeIds("t", 0, 3, 3);
    LakestreamSourceBuilder<String> source =
        places().setStreams("t").setStartingOffsets(OffsetsInitializer.latest());
    Job<String> first = start(checkpointed(2), source);
    await(() -> first.metrics("currentOffset").size() == 3);
    lake.writeIds("t", 0, 2, 2);
    assertThat(first.take(2)).containsExactlyInAnyOrder("t 0 1", "t 1 1");
    Configuration restored = first.stop(savepoints, streaming(2));

    lake.writeIds("t", 0, 3, 3);
    try (Job<String> second = start(restored, source)) {
      assertThat(second.take(3)).containsExactlyInAnyOrder("t 0 2", "t 1 2", "t 2 1");
    }
    assertThat(failureOf(() -> run(restored, places().setPartitions(Map.of("t", Set.of(1))))))
        .contains("partitions [0, 1, 2] of stream default.t, but the source now reads only [1]");
  }

  @Test
  void aTrimmedPositionFailsTheRestoreUnlessSkippingIsAskedForAndThenItIsCounted()
      throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "1"));
    writeSeconds("t", 0, 0, 10);
    Job<String> first = start(checkpointed(1), places().setStreams("t"));
    assertThat(first.take(10)).hasSize(10);
    Configuration restored = first.stop(savepoints, streaming(1));
    writeSeconds("t", 0, 10, 50);
    lake.log("t", 0).trim(50);

    assertThat(failureOf(() -> run(restored, places().setStreams("t"))))
        .contains(
            "partition 0 of stream default.t from offset 10",
            "starts at offset 50",
            "setSkipTrimmedOffsets");
    try (Job<String> skipping =
        start(restored, places().setStreams("t").setSkipTrimmedOffsets(true))) {
      await(() -> skipping.metrics("currentOffset").equals(List.of(50L)));
      writeSeconds("t", 0, 50, 52);
      assertThat(skipping.take(2)).containsExactly("t 0 50", "t 0 51");
      assertThat(skipping.metric("numOffsetsSkipped")).isEqualTo(40);
    }
    LakestreamSourceBuilder<String> batch =
        places()
            .setStreams("t")
            .setStartingOffsets(OffsetsInitializer.offsets(Map.of("t", Map.of(0, 10L))))
            .setBounded(OffsetsInitializer.latest());
    assertThat(failureOf(() -> run(LocalFlink.batch(), batch)))
        .contains("from offset 10", "starts at offset 50");
  }

  @Test
  void aRangeThatEndsInAGapEndsWithNoAlarm() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "1"));
    writeSeconds("t", 0, 0, 3);
    lake.leaveGap("t", 0, 5);
    LakestreamSourceBuilder<String> source =
        places().setStreams("t").setBounded(OffsetsInitializer.latest());
    Job<String> job = start(checkpointed(2), source.setCursor("job"));
    assertThat(job.takeAll()).isEqualTo(placesOf("t", 0, 0, 3));
    assertThat(job.metric("numOffsetsSkipped")).isZero();
    assertThat(job.metric("numRecordsIn")).isEqualTo(3);
    assertThat(lake.log("t", 0).listCursors()).isEqualTo(Map.of("job", 8L));
    assertThat(
            run(
                LocalFlink.batch(),
                source.setBounded(OffsetsInitializer.offsets(Map.of("t", Map.of(0, 6L))))))
        .isEqualTo(placesOf("t", 0, 0, 3));
  }

  @Test
  void aCursorIsReadWithoutBeingMovedAndAMissingOneMeansWhatTheUserChose() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "2"));
    lake.writeIds("t", 0, 4, 2);
    LakestreamSourceBuilder<String> mover =
        places()
            .setPartitions(Map.of("t", Set.of(0)))
            .setCursor("c")
            .setUnbounded(OffsetsInitializer.offsets(Map.of("t", Map.of(0, 1L))));
    assertThat(mover.build().getBoundedness()).isEqualTo(Boundedness.CONTINUOUS_UNBOUNDED);
    assertThat(run(checkpointed(1), mover)).containsExactly("t 0 0");

    Function<MissingCursor, LakestreamSourceBuilder<String>> from =
        missing ->
            places()
                .setStreams("t")
                .setStartingOffsets(OffsetsInitializer.cursor("c", missing))
                .setBounded(OffsetsInitializer.latest());
    assertThat(run(checkpointed(1), from.apply(MissingCursor.EARLIEST)))
        .containsExactlyInAnyOrder("t 0 1", "t 1 0", "t 1 1");
    assertThat(run(streaming(1), from.apply(MissingCursor.LATEST))).containsExactly("t 0 1");
    assertThat(failureOf(() -> run(streaming(1), from.apply(MissingCursor.FAIL))))
        .contains("no cursor 'c' in partition 1 of stream default.t");
    assertThat(
            run(
                streaming(1),
                from.apply(MissingCursor.FAIL).setStreams().setPartitions(Map.of("t", Set.of(0)))))
        .containsExactly("t 0 1");
    assertThat(lake.log("t", 0).listCursors()).isEqualTo(Map.of("c", 1L));
    assertThat(lake.log("t", 1).listCursors()).isEmpty();
  }

  @Test
  void timestampsBoundEachPartitionAndOneWithNoSuchRecordCountsAsAtItsEnd() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    writeSeconds("t", 0, 0, 10);
    writeSeconds("t", 1, 0, 2);
    lake.compact("t");
    writeSeconds("t", 2, 4, 6);
    assertThat(
            run(
                streaming(2),
                places()
                    .setStreams("t")
                    .setStartingOffsets(OffsetsInitializer.timestamp(5000))
                    .setBounded(OffsetsInitializer.timestamp(7000))))
        .containsExactlyInAnyOrder("t 0 5", "t 0 6", "t 2 1");
  }
}
