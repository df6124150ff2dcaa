package dev.lakestream.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.flink.internal.source.OffsetRule;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.StreamColumns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.connector.source.DynamicFilteringInfo;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.junit.jupiter.api.Test;

class SourceBatchTest extends SourceJobTest {
  private static final AtomicBoolean FAILED = new AtomicBoolean();
  private static volatile CountDownLatch reading;

  /** Gives "subtask place". Each subtask waits at its first record for as many as should read. */
  private static final class Meet extends RichMapFunction<String, String> {
    private boolean met;

    @Override
    public String map(String place) throws InterruptedException {
      if (!met) {
        met = true;
        reading.countDown();
        reading.await();
      }
      return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() + " " + place;
    }
  }

  private LakestreamSourceBuilder<String> oneLargePartition() {
    lake.create("t", "id INT", Map.of("partitions", "1"));
    for (int from = 0; from < 600; from += 100) {
      lake.writeIds("t", from, from + 100, 1);
      if (from == 100) {
        lake.compact("t");
      }
    }
    return places()
        .setStreams("t")
        .setBounded(OffsetsInitializer.latest())
        .setSplitSize(new MemorySize(100));
  }

  private static Map<String, List<String>> byReader(
      Configuration config, LakestreamSourceBuilder<String> source, int readers) throws Exception {
    reading = new CountDownLatch(readers);
    DataStream<String> places =
        ((SingleOutputStreamOperator<String>) read(config, source.build())).setParallelism(2);
    return start(places.map(new Meet()).setParallelism(2)).takeAll().stream()
        .collect(
            Collectors.groupingBy(
                line -> line.substring(0, 1),
                Collectors.mapping(line -> line.substring(2), Collectors.toList())));
  }

  @Test
  void onlyBatchModeSharesAPartitionAmongReaders() throws Exception {
    LakestreamSourceBuilder<String> source = oneLargePartition();
    List<String> all = placesOf("t", 0, 0, 600);

    Map<String, List<String>> shared = byReader(LocalFlink.batch(), source, 2);
    assertThat(shared).hasSize(2);
    assertThat(shared.values().stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(all);

    assertThat(byReader(streaming(2), source, 1).values()).containsExactly(all);
    assertThat(byReader(LocalFlink.batch(), source.setKeepPartitionOrder(true), 1).values())
        .containsExactly(all);
  }

  @Test
  void thePiecesOfAFailedReaderAreReadAgainOnce() throws Exception {
    FAILED.set(false);
    DataStream<String> places =
        read(LocalFlink.withRestarts(LocalFlink.batch(), 1), oneLargePartition().build())
            .map(
                place -> {
                  if (place.equals("t 0 450") && !FAILED.getAndSet(true)) {
                    throw new IllegalStateException("Injected");
                  }
                  return place;
                });
    assertThat(start(places).takeAll())
        .containsExactlyInAnyOrderElementsOf(placesOf("t", 0, 0, 600));
    assertThat(FAILED).isTrue();
  }

  @Test
  void smallPartitionsThatShareAWalObjectAreReadWithOneRequest() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "8"));
    lake.writeIds("t", 0, 16, 8);
    long objects =
        IntStream.range(0, 8)
            .boxed()
            .flatMap(partition -> lake.walObjects("t", partition).stream())
            .distinct()
            .count();
    AtomicLong requests = new AtomicLong();
    Source<String, ?, ?> source =
        watched(settings("t").withStop(new OffsetRule.Latest()), key -> requests.incrementAndGet());
    assertThat(start(read(LocalFlink.batch(), source)).takeAll()).hasSize(16);
    assertThat(requests).hasValue(objects);
  }

  private record Bounds(int getParallelismInferenceUpperBound, long getDataVolumePerTask)
      implements DynamicParallelismInference.Context {
    @Override
    public Optional<DynamicFilteringInfo> getDynamicFilteringInfo() {
      return Optional.empty();
    }
  }

  @Test
  void theInferredParallelismFollowsTheDataAndHowItMayBeCut() {
    LakestreamSourceBuilder<String> source = oneLargePartition();
    // One compacted file and four WAL objects.
    assertThat(source.build().inferParallelism(new Bounds(100, 1 << 20))).isEqualTo(5);
    assertThat(source.build().inferParallelism(new Bounds(3, 1 << 20))).isEqualTo(3);
    assertThat(source.setKeepPartitionOrder(true).build().inferParallelism(new Bounds(100, 1)))
        .isEqualTo(1);
    source.setKeepPartitionOrder(false).setSplitSize(MemorySize.ofMebiBytes(1));
    assertThat(source.build().inferParallelism(new Bounds(100, 1 << 20))).isEqualTo(1);
  }

  @Test
  void aLimitEndsAReaderEarlyAndAFilterSparesRequests() throws Exception {
    oneLargePartition();
    SourceSettings bounded = settings("t").withStop(new OffsetRule.Latest()).withSplitBytes(100);
    Configuration batch = LocalFlink.batch().set(CoreOptions.DEFAULT_PARALLELISM, 1);
    List<String> keys = new CopyOnWriteArrayList<>();

    assertThat(start(read(batch, watched(bounded.withLimit(7), keys::add))).takeAll())
        .isEqualTo(placesOf("t", 0, 0, 7));
    assertThat(keys).isNotEmpty().noneMatch(key -> key.startsWith("wal/"));
    assertThat(start(read(streaming(1), watched(settings("t").withLimit(7), key -> {}))).takeAll())
        .isEqualTo(placesOf("t", 0, 0, 7));

    keys.clear();
    Filter last = Filter.compare(StreamColumns.OFFSET, Filter.Op.GE, 500L);
    Job<String> filtered = start(read(streaming(1), watched(bounded.withFilter(last), keys::add)));
    assertThat(filtered.takeAll()).isEqualTo(placesOf("t", 0, 500, 600));
    assertThat(keys).hasSize(1);
    assertThat(filtered.metric("numOffsetsPruned")).isEqualTo(500);
  }
}
