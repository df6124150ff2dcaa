package dev.lakestream.flink;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.internal.source.RecordReading;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.source.WatchedSource;
import dev.lakestream.internal.catalog.StreamSelection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.groups.TaskMetricGroup;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;

/** Runs a class's jobs on one cluster, whose metrics a test can read. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class SourceJobTest extends LakeTest {
  private static MiniCluster cluster;
  private static InMemoryReporter reporter;

  @BeforeAll
  static void startCluster() throws Exception {
    reporter = InMemoryReporter.createWithRetainedMetrics();
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(reporter.addToConfiguration(LocalFlink.streaming()))
                .setNumSlotsPerTaskManager(8)
                .build());
    cluster.start();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    cluster.close();
  }

  /** Gives "stream partition offset" for each record. */
  static final class Places implements RecordDeserializer<String> {
    @Override
    public void deserialize(StreamRecord record, Collector<String> out) {
      out.collect(record.stream().name() + " " + record.partition() + " " + record.offset());
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }
  }

  /** A running job. Closing it cancels the job, and waits for its end. */
  record Job<T>(JobClient client, CloseableIterator<T> elements) implements AutoCloseable {
    List<T> take(int count) {
      return Stream.generate(elements::next).limit(count).toList();
    }

    List<T> takeAll() {
      List<T> all = new ArrayList<>();
      elements.forEachRemaining(all::add);
      return all;
    }

    /** The value of each metric whose identifier ends in a match. */
    List<Long> metrics(String ending) {
      Pattern wanted = Pattern.compile("\\." + ending + "$");
      List<Long> values = new ArrayList<>();
      for (var entry : reporter.getMetricsByGroup().entrySet()) {
        MetricGroup group = entry.getKey();
        // A task repeats some metrics of its operators, under the same identifier.
        if (!(group instanceof TaskMetricGroup)
            && client.getJobID().toString().equals(group.getAllVariables().get("<job_id>"))) {
          entry
              .getValue()
              .forEach(
                  (name, metric) -> {
                    if (wanted.matcher(group.getMetricIdentifier(name)).find()) {
                      values.add(valueOf(metric));
                    }
                  });
        }
      }
      return values;
    }

    private static long valueOf(Metric metric) {
      return metric instanceof Counter counter
          ? counter.getCount()
          : ((Number) ((Gauge<?>) metric).getValue()).longValue();
    }

    /** The sum over the source's readers. */
    long metric(String name) {
      return metrics("Source: source\\.\\d+\\." + name).stream().mapToLong(value -> value).sum();
    }

    /** Stops the job, and adds to the configuration what makes another go on from there. */
    Configuration stop(Path savepoints, Configuration next) throws Exception {
      await(
          () ->
              cluster
                  .triggerCheckpoint(client.getJobID())
                  .handle((path, failure) -> failure == null)
                  .get());
      String savepoint =
          client
              .stopWithSavepoint(
                  false, savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
              .get();
      // The collecting sink gets a new id in each job.
      return next.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true)
          .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    }

    @Override
    public void close() throws Exception {
      elements.close();
      cluster.requestJobResult(client.getJobID()).get();
    }
  }

  LakestreamSourceBuilder<String> places() {
    return LakestreamSource.<String>builder()
        .setWarehouse(lake.folder.toString())
        .setDeserializer(new Places());
  }

  SourceSettings settings(String... streams) {
    return new SourceSettings(
        lake.config(), StreamSelection.named(Stream.of(streams).map(StreamId::parse).toList()));
  }

  static Source<String, ?, ?> watched(SourceSettings settings, Consumer<String> requests) {
    return new WatchedSource<>(settings, new RecordReading<>(new Places()), requests);
  }

  static Configuration streaming(int parallelism) {
    return LocalFlink.streaming()
        .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
        .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(10));
  }

  static Configuration checkpointed(int parallelism) {
    return streaming(parallelism)
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(50));
  }

  static <T> DataStream<T> read(
      Configuration config, Source<T, ?, ?> source, WatermarkStrategy<T> watermarks) {
    return new TestStreamEnvironment(
            cluster, config, config.get(CoreOptions.DEFAULT_PARALLELISM), List.of(), List.of())
        .fromSource(source, watermarks, "source")
        .uid("source");
  }

  static <T> DataStream<T> read(Configuration config, Source<T, ?, ?> source) {
    return read(config, source, WatermarkStrategy.noWatermarks());
  }

  static <T> Job<T> start(DataStream<T> results) throws Exception {
    CloseableIterator<T> elements = results.collectAsync();
    return new Job<>(results.getExecutionEnvironment().executeAsync(), elements);
  }

  static Job<String> start(Configuration config, LakestreamSourceBuilder<String> source)
      throws Exception {
    return start(read(config, source.build()));
  }

  /** All that a job gives, which must end. */
  static List<String> run(Configuration config, LakestreamSourceBuilder<String> source)
      throws Exception {
    return start(config, source).takeAll();
  }

  static List<String> placesOf(String stream, int partition, int from, int until) {
    return IntStream.range(from, until)
        .mapToObj(offset -> stream + " " + partition + " " + offset)
        .toList();
  }

  /** Writes one WAL object, with a record at each of the seconds [from, until). */
  void writeSeconds(String stream, int partition, int from, int until) {
    lake.write(
        stream,
        IntStream.range(from, until)
            .mapToObj(
                second ->
                    TestLake.text("{}").withPartition(partition).withTimestamp(second * 1000L))
            .toList());
  }

  static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }
}
