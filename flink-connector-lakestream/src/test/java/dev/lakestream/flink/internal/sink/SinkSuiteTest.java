package dev.lakestream.flink.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.flink.LakestreamSink;
import dev.lakestream.flink.LocalFlink;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.environment.TestEnvironmentSettings;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemDataReader;
import org.apache.flink.connector.testframe.external.sink.DataStreamSinkV2ExternalContext;
import org.apache.flink.connector.testframe.external.sink.TestingSinkSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SinkTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own sink suite, with none of its tests left out. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // it swallows interrupts
class SinkSuiteTest extends SinkTestSuiteBase<String> {
  @TempDir static Path folder;

  @TestEnv
  final MiniClusterTestEnvironment flink =
      new MiniClusterTestEnvironment(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(
                  LocalFlink.streaming()
                      .set(MetricOptions.METRIC_FETCHER_UPDATE_INTERVAL, Duration.ofMillis(100)))
              .setNumberSlotsPerTaskManager(6)
              .build()) {
        // The suite starts some endless jobs with checkpoints off, which exactly once refuses.
        // Turn them on, but let none come: one would release the suite's source too early. Only in
        // this mode does its collector not wait for one. With one input channel the modes are
        // alike.
        @Override
        public StreamExecutionEnvironment createExecutionEnvironment(
            TestEnvironmentSettings settings) {
          StreamExecutionEnvironment environment = super.createExecutionEnvironment(settings);
          return settings.getSavepointRestorePath() != null
              ? environment
              : environment.enableCheckpointing(
                  Duration.ofDays(10_000).toMillis(), CheckpointingMode.AT_LEAST_ONCE);
        }
      };

  @TestSemantics
  final CheckpointingMode[] semantics = {
    CheckpointingMode.EXACTLY_ONCE, CheckpointingMode.AT_LEAST_ONCE
  };

  @TestContext
  final ExternalContextFactory<Lake> lakes =
      test -> new Lake(folder.resolve(UUID.randomUUID().toString()));

  /** A new warehouse with one stream. */
  private static final class Lake implements DataStreamSinkV2ExternalContext<String> {
    private static final StreamId STREAM = StreamId.parse("lines");
    private static final int PARTITIONS = 3;

    private final Map<String, String> options;
    private final StreamCatalog catalog;

    Lake(Path warehouse) {
      options = Map.of("warehouse", warehouse.toString());
      catalog = Lakestream.open(options);
      catalog.createStream(
          STREAM, "line STRING", Map.of("format", "raw", "partitions", "" + PARTITIONS));
    }

    @Override
    public Sink<String> createSink(TestingSinkSettings settings) {
      return LakestreamSink.<String>builder()
          .setOptions(options)
          .setStream(STREAM.toString())
          .setKeySerializationSchema(new SimpleStringSchema())
          .setValueSerializationSchema(new SimpleStringSchema())
          .setDeliveryGuarantee(DeliveryGuarantee.valueOf(settings.getCheckpointingMode().name()))
          .build();
    }

    @Override
    public ExternalSystemDataReader<String> createSinkDataReader(TestingSinkSettings settings) {
      long[] positions = new long[PARTITIONS];
      return new ExternalSystemDataReader<>() {
        @Override
        public List<String> poll(Duration timeout) {
          List<String> lines = new ArrayList<>();
          for (int partition = 0; partition < PARTITIONS; partition++) {
            for (StreamRecord record :
                catalog.log(STREAM, partition).read(positions[partition], 10_000)) {
              lines.add(new String(record.value(), UTF_8));
              positions[partition] = record.offset() + 1;
            }
          }
          if (lines.isEmpty()) {
            LockSupport.parkNanos(10_000_000);
          }
          return lines;
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public List<String> generateTestData(TestingSinkSettings settings, long seed) {
      return new Random(seed).longs(200).mapToObj(Long::toString).collect(Collectors.toList());
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }

    @Override
    public List<URL> getConnectorJarPaths() {
      return List.of();
    }

    @Override
    public void close() {
      catalog.close();
    }

    @Override
    public String toString() {
      return "Lakestream";
    }
  }
}
