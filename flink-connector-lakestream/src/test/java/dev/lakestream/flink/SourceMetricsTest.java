package dev.lakestream.flink;

import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.flink.internal.lineage.StreamDataset;
import dev.lakestream.internal.store.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobStatusChangedListener;
import org.apache.flink.core.execution.JobStatusChangedListenerFactory;
import org.apache.flink.formats.json.JsonDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.lineage.LineageGraph;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.streaming.runtime.execution.JobCreatedEvent;
import org.junit.jupiter.api.Test;

class SourceMetricsTest extends SourceJobTest {
  private static final List<LineageGraph> GRAPHS = new CopyOnWriteArrayList<>();

  @Test
  void metricsAndTheBacklogStatusFollowACatchUpAndThenTheReaderLeavesTheObjectStoreAlone()
      throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "2"));
    writeSeconds("t", 0, 0, 30);
    lake.compact("t");
    writeSeconds("t", 1, 0, 10);
    CompletableFuture<Void> downloads = new CompletableFuture<>();
    AtomicLong requests = new AtomicLong();
    Source<String, ?, ?> source =
        watched(
            settings("t").withCursor("job").withDiscoveryInterval(Duration.ofMillis(20)),
            key -> {
              requests.incrementAndGet();
              Futures.await(downloads);
            });
    try (Job<String> job = start(Probe.on(read(checkpointed(1), source)))) {
      assertThat(job.take(1)).containsExactly("backlog");
      await(() -> job.metric("pendingRecords") == 40);
      long pendingBytes = job.metric("pendingBytes");
      assertThat(pendingBytes).isPositive();
      // Both grow while the reader is stuck.
      writeSeconds("t", 1, 10, 15);
      await(() -> job.metric("pendingRecords") == 45);
      assertThat(job.metric("pendingBytes")).isGreaterThan(pendingBytes);
      assertThat(job.metrics("currentOffset")).containsExactly(0L, 0L);
      assertThat(job.metrics("unassignedSplits")).containsExactly(0L);

      long released = System.currentTimeMillis();
      downloads.complete(null);
      assertThat(job.take(46).indexOf("live")).isGreaterThanOrEqualTo(40);
      await(() -> job.metric("stream.default.t.partition.1.committedOffset") == 15);
      await(() -> job.metric("stream.default.t.partition.0.committedOffset") == 30);
      assertThat(job.metric("stream.default.t.partition.0.currentOffset")).isEqualTo(30);
      assertThat(job.metric("numRecordsIn")).isEqualTo(45);
      assertThat(job.metric("numBytesIn")).isPositive();
      assertThat(job.metrics("pendingRecords")).containsExactly(0L);
      assertThat(job.metrics("pendingBytes")).containsExactly(0L);
      assertThat(job.metric("currentFetchEventTimeLag"))
          .isBetween(released - 14_000, System.currentTimeMillis() - 14_000);

      long requestsWhenCaughtUp = requests.get();
      long commits = job.metric("numCursorCommitsSucceeded");
      await(() -> job.metric("numCursorCommitsSucceeded") >= commits + 20);
      assertThat(requests).hasPositiveValue().hasValue(requestsWhenCaughtUp);
      assertThat(job.metrics("numCursorCommitsFailed")).containsExactly(0L);
    }
  }

  @Test
  void aRecordThatCannotBeDeserializedIsCountedAndNamed() throws Exception {
    lake.create("t", "id INT", Map.of("partitions", "1"));
    lake.write("t", List.of(TestLake.text("not json")));
    Job<String> job =
        start(
            streaming(1),
            places()
                .setStreams("t")
                .setValueOnlyDeserializer(new JsonDeserializationSchema<>(String.class)));
    assertThat(failureOf(job::takeAll)).contains("Cannot deserialize the record at");
    assertThat(job.metric("numRecordsInErrors")).isEqualTo(1);
  }

  /** Hears what a lineage service would. */
  public static final class Listener implements JobStatusChangedListenerFactory {
    @Override
    public JobStatusChangedListener createListener(Context context) {
      return event -> {
        if (event instanceof JobCreatedEvent created) {
          GRAPHS.add(created.lineageGraph());
        }
      };
    }
  }

  @Test
  void aJobsLineageNamesItsStreams() throws Exception {
    lake.create("t", "id INT", Map.of());
    lake.create("u", "id INT", Map.of());
    StreamExecutionEnvironment environment =
        LocalFlink.environment(
            LocalFlink.streaming()
                .set(
                    DeploymentOptions.JOB_STATUS_CHANGED_LISTENERS,
                    List.of(Listener.class.getName())));
    environment
        .fromSource(
            places().setStreams("t", "u").setBounded(OffsetsInitializer.latest()).build(),
            WatermarkStrategy.noWatermarks(),
            "source")
        .sinkTo(new DiscardingSink<>());
    environment.execute();

    await(() -> !GRAPHS.isEmpty());
    SourceLineageVertex vertex = GRAPHS.get(0).sources().get(0);
    assertThat(vertex.boundedness()).isEqualTo(Boundedness.BOUNDED);
    assertThat(vertex.datasets())
        .map(dataset -> dataset.namespace() + " " + dataset.name())
        .containsExactly(
            "lakestream:" + lake.folder + " default.t", "lakestream:" + lake.folder + " default.u");
  }

  @Test
  void lineageHoldsNoSecret() {
    LakestreamSource<String> source =
        places()
            .setWarehouse("s3://bucket/lake")
            .setOptions(
                Map.of(
                    "metadata",
                    "oxia://127.0.0.1:6648/test",
                    "client.region",
                    "us-east-1",
                    "s3.access-key-id",
                    "testuser",
                    "s3.secret-access-key",
                    "testsecret"))
            .setStreamPattern(Pattern.compile("shop\\..*"))
            .build();
    assertThat(source.getLineageVertex().datasets())
        .containsExactly(new StreamDataset("lakestream:s3://bucket/lake", "shop\\..*"));
  }
}
