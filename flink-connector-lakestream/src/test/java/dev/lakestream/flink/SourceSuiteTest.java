package dev.lakestream.flink;

import dev.lakestream.api.StreamId;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own suite for sources. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SourceSuiteTest extends SourceTestSuiteBase<String> {
  @TempDir static Path folder;

  @TestEnv
  final MiniClusterTestEnvironment flink =
      new MiniClusterTestEnvironment(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(
                  LocalFlink.withRestarts(LocalFlink.streaming(), 10)
                      .set(MetricOptions.METRIC_FETCHER_UPDATE_INTERVAL, Duration.ofMillis(100)))
              .setNumberSlotsPerTaskManager(6)
              .build());

  @TestSemantics final CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};

  @TestContext
  final ExternalContextFactory<Partitions> contexts =
      test -> new Partitions(new TestLake(folder.resolve(UUID.randomUUID().toString())));

  /** Makes each of the suite's splits a new partition of one stream. */
  static final class Partitions implements DataStreamSourceExternalContext<String> {
    private final TestLake lake;
    private int count;

    Partitions(TestLake lake) {
      this.lake = lake;
      lake.create("t", "text STRING", Map.of("format", "raw", "partitions", "1"));
    }

    @Override
    public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
      LakestreamSourceBuilder<String> source =
          LakestreamSource.<String>builder()
              .setWarehouse(lake.folder.toString())
              .setStreams("t")
              .setValueOnlyDeserializer(new SimpleStringSchema());
      if (settings.getBoundedness() == Boundedness.BOUNDED) {
        source.setBounded(OffsetsInitializer.latest());
      }
      return source.build();
    }

    @Override
    public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(
        TestingSourceSettings settings) {
      int partition = count++;
      lake.catalog.setStreamOptions(
          StreamId.parse("t"), Map.of("partitions", Integer.toString(count)));
      return new ExternalSystemSplitDataWriter<>() {
        @Override
        public void writeRecords(List<String> records) {
          lake.write(
              "t",
              records.stream().map(text -> TestLake.text(text).withPartition(partition)).toList());
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
      return IntStream.range(0, 100).mapToObj(i -> split + "-" + seed + "-" + i).toList();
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
      lake.close();
    }
  }
}
