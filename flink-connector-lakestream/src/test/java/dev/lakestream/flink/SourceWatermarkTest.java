package dev.lakestream.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.store.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceWatermarkTest extends SourceJobTest {
  private static final Duration IDLE_TIMEOUT = Duration.ofMillis(100);

  private static WatermarkStrategy<String> withIdleness() {
    return WatermarkStrategy.<String>forMonotonousTimestamps().withIdleness(IDLE_TIMEOUT);
  }

  private static Job<Integer> countPer(Duration window, DataStream<String> records)
      throws Exception {
    return start(
        records
            .map(record -> 1)
            .returns(Types.INT)
            .windowAll(TumblingEventTimeWindows.of(window))
            .reduce(Integer::sum));
  }

  @Test
  void windowsFireThoughOnlyOneOfThreePartitionsIsActiveAndAReaderHasNone() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    writeSeconds("t", 1, 0, 4);
    try (Job<Integer> job =
        countPer(
            Duration.ofSeconds(1),
            read(streaming(4), places().setStreams("t").build(), withIdleness()))) {
      assertThat(job.take(3)).containsExactly(1, 1, 1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aPartitionWhoseReadsAreSlowerThanTheIdleTimeoutLosesNothingAsLate(int readers)
      throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "3"));
    writeSeconds("t", 0, 0, 100);
    writeSeconds("t", 1, 0, 50);
    writeSeconds("t", 1, 50, 100);
    // One delay comes before the partition's first record, and one in its middle.
    List<String> slow = lake.walObjects("t", 1);
    Source<String, ?, ?> source =
        watched(
            settings("t"), key -> sleep(IDLE_TIMEOUT.multipliedBy(6L * (slow.indexOf(key) + 1))));
    try (Job<Integer> job =
        countPer(Duration.ofSeconds(10), read(streaming(readers), source, withIdleness()))) {
      assertThat(job.take(9)).containsOnly(20);
      // The last window needs the partitions that have caught up to go idle.
      for (int second = 200;
          job.metrics("TumblingEventTimeWindows.*\\.numRecordsOut").stream()
              .noneMatch(fired -> fired > 9);
          second++) {
        writeSeconds("t", 0, second, second + 1);
        sleep(IDLE_TIMEOUT.dividedBy(4));
      }
      assertThat(job.take(1)).containsOnly(20);
      assertThat(job.metrics("numLateRecordsDropped")).containsExactly(0L);
    }
  }

  @Test
  void anIdlePartitionIsActiveFromTheMomentThatItHasBacklogUntilItHasNone() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "1"));
    CompletableFuture<Void> download = new CompletableFuture<>();
    try (Job<String> job =
        start(
            Probe.on(
                read(
                    streaming(1),
                    watched(settings("t"), key -> Futures.await(download)),
                    withIdleness())))) {
      assertThat(job.take(1)).containsExactly("idle");
      writeSeconds("t", 0, 0, 1);
      assertThat(job.take(1)).containsExactly("active");
      download.complete(null);
      assertThat(job.take(2)).containsExactly("t 0 0", "idle");
      lake.leaveGap("t", 0, 5);
      assertThat(job.take(2)).containsExactly("active", "idle");
    }
  }

  /** Gives a watermark with each record, so that alignment can act on each. */
  private static final class EachRecord implements WatermarkGenerator<String> {
    @Override
    public void onEvent(String record, long timestamp, WatermarkOutput output) {
      output.emitWatermark(new Watermark(timestamp));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  @Test
  void noPartitionRunsAheadOfTheSlowestByMoreThanTheDrift() throws Exception {
    // More than a reader keeps fetched records for while they are paused.
    int fast = 20;
    lake.create("t", "id INT", Map.of("partitions", Integer.toString(fast + 1)));
    lake.write(
        "t",
        IntStream.rangeClosed(0, fast)
            .mapToObj(partition -> TestLake.text("{}").withPartition(partition).withTimestamp(0))
            .toList());
    WatermarkStrategy<String> aligned =
        WatermarkStrategy.<String>forGenerator(context -> new EachRecord())
            .withWatermarkAlignment("group", Duration.ofSeconds(10), Duration.ofMillis(20));
    try (Job<String> job = start(read(streaming(1), places().setStreams("t").build(), aligned))) {
      List<String> seen = new ArrayList<>(job.take(fast + 1));
      await(() -> job.metric("watermarkAlignmentDrift") == -10_000);
      lake.write(
          "t",
          IntStream.range(fast, fast * 50)
              .mapToObj(
                  i -> TestLake.text("{}").withPartition(i % fast).withTimestamp(i / fast * 1000L))
              .toList());

      // The record at 11 s is the one that shows a partition to be too far ahead.
      seen.addAll(job.take(fast * 11));
      assertThat(seen)
          .allMatch(place -> Integer.parseInt(place.substring(place.lastIndexOf(' ') + 1)) <= 11);
      writeSeconds("t", fast, 100, 101);
      assertThat(job.take(1)).containsExactly("t " + fast + " 1");

      seen.addAll(job.take(fast * 38));
      for (int partition = 0; partition < fast; partition++) {
        String prefix = "t " + partition + " ";
        assertThat(seen)
            .filteredOn(place -> place.startsWith(prefix))
            .isEqualTo(placesOf("t", partition, 0, 50));
      }
    }
  }

  private static void sleep(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw Futures.interrupted(e);
    }
  }
}
