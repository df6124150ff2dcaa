package dev.lakestream.materialize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.commit.Committer;
import dev.lakestream.materialize.internal.commit.JobMetrics;
import dev.lakestream.materialize.internal.compact.TaskResult;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.materialize.internal.run.Scope;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;

class MaterializeJobTest extends JobTest {
  @Test
  void aWrongIcebergCatalogFailsBeforeTheJobIsSubmitted() {
    filled("orders", Map.of());

    assertThatThrownBy(() -> run(DETACHED, "--option", "iceberg.type=rest"))
        .hasMessageContaining("'iceberg.uri' is missing");
  }

  @Test
  void onceCommitsTheMatchingStreamsWithoutWaitingForACheckpoint() throws Exception {
    StreamId orders = filled("orders", Map.of());
    StreamId other = filled("orders_old", Map.of());

    run(Map.of(INTERVAL, "10000 h"), "--once", "--streams", "default\\.orders");

    lake.assertMaterialized(orders, 300);
    assertThat(lake.tableRows(other)).isZero();
    assertThat(progressLines())
        .satisfiesExactly(
            line ->
                assertThat(line).startsWith("default.orders: 300 records, 0 dead letters, 3 files"),
            line -> assertThat(line).matches("Materialized 1 stream in .* s: 300 records, .* KB"));
  }

  @Test
  void onceBringsTheTableUpToTheJournalAndThenCommitsNothing() throws Exception {
    StreamId orders = filled("orders", Map.of());
    lake.compactWithoutFollowers(orders);

    run(Map.of(), "--once");
    run(Map.of(), "--once");

    lake.assertMaterialized(orders, 300);
    assertThat(lake.table("default.orders").snapshots()).hasSize(1);
    assertThat(progressLines()).hasSize(2).allMatch(line -> line.endsWith("nothing new"));
  }

  @Test
  void misfitsBecomeDeadLettersAndAreCounted() throws Exception {
    StreamId orders = filled("orders", Map.of());
    lake.writeMisfit(orders);

    run(Map.of(), "--once");

    lake.assertMaterialized(orders, 300);
    assertThat(lake.column("default.orders_dlt", "_stream_offset")).containsExactly(100L);
    assertThat(progressLines()).last().asString().contains("300 records, 1 dead letter, 4 files");
    assertThat(Stream.of("records", "deadLetters", "files").map(cluster::counter))
        .containsExactly(300L, 1L, 4L);
  }

  @Test
  void followsAStreamThatIsCreatedLaterAndForgetsOneThatIsDropped() throws Exception {
    run(DETACHED_WITH_MANUAL_CHECKPOINTS, "--streams", ".*orders");
    assertThat(progressLines()).singleElement().asString().contains("matches --streams '.*orders'");

    StreamId orders = filled("orders", Map.of());
    await(() -> lake.parquetFiles() >= TestLake.PARTITIONS);
    assertThat(lake.tableRows(orders)).as("rows before any checkpoint").isZero();
    lake.catalog.dropStream(orders);
    lake.create("orders", Map.of());
    lake.write(orders, 0, 30);
    checkpointUntilRows(orders, 30);
    lake.write(orders, 30, 60);
    checkpointUntilRows(orders, 60);

    lake.assertMaterialized(orders, 60);
    assertThat(cluster.counter("failedCommits")).isZero();
  }

  @Test
  void plansAgainWhatAFailoverOrARestoreLoses() throws Exception {
    StreamId orders = filled("orders", Map.of());
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    checkpointUntilRows(orders, 300);

    long committedFiles = lake.parquetFiles();
    lake.write(orders, 300, 600);
    await(() -> lake.parquetFiles() >= committedFiles + TestLake.PARTITIONS);
    cluster.replaceTaskManager();
    checkpointUntilRows(orders, 600);
    lake.assertMaterialized(orders, 600);

    lake.write(orders, 600, 900);
    String savepoint = cluster.stopWithSavepoint(folder.resolve("savepoints"));
    Map<String, String> rescaled = new HashMap<>(DETACHED);
    rescaled.putAll(Map.of("execution.state-recovery.path", savepoint, "parallelism.default", "3"));
    run(rescaled);
    await(() -> lake.tableRows(orders) >= 900);
    lake.assertMaterialized(orders, 900);
  }

  @Test
  void twoJobsAtOnceCommitEachRecordOnce() throws Exception {
    StreamId orders = filled("orders", Map.of());
    run(DETACHED);
    for (int round = 1; round <= 3; round++) {
      lake.write(orders, 300 * round, 300 * round + 300);
      run(Map.of(), "--once");
      lake.assertMaterialized(orders, 300 * round + 300);
    }
  }

  @Test
  void onceFinishesWhatAnotherJobsShorterCommitOutdated() throws Exception {
    StreamId orders = filled("orders", Map.of());
    Runnable rival = lake.compactForLater(orders);
    lake.write(orders, 300, 600);
    WarehouseConfig config = WarehouseConfig.of(Map.of("warehouse", lake.folder.toString()));
    try (Warehouse warehouse = Warehouse.open(config)) {
      StreamDescriptor stream = warehouse.streams().load(orders);
      Scope.Backlog backlog = Scope.Backlog.of(warehouse, List.of(stream));
      List<TaskResult> results =
          new CompactionPlanner(warehouse.storage())
              .planAll(stream).stream()
                  .map(task -> Compactor.run(warehouse.storage(), stream, task, () -> false))
                  .map(ranges -> new TaskResult(stream.ref(), ranges, List.of(), false, 0, 0))
                  .toList();
      rival.run();

      try (Chores chores = new Chores(config, Throwable::printStackTrace)) {
        Committer committer =
            new Committer(backlog, chores, new JobMetrics(new UnregisteredMetricsGroup()));
        assertThat(committer.finish(warehouse, results).get()).isEmpty();
      }
    }
    lake.assertMaterialized(orders, 600);
  }

  @Test
  void onceFinishesTheOtherStreamsAndThenFailsWithEachCause() throws Exception {
    StreamId damaged = filled("a_damaged", Map.of());
    String object = lake.indexedKeys(damaged).get(0);
    Files.write(lake.folder.resolve("wal").resolve(object), new byte[10]);
    StreamId strict = filled("b_strict", Map.of("bad-records", "fail"));
    lake.writeMisfit(strict);
    StreamId healthy = filled("c_healthy", Map.of());

    assertThatThrownBy(() -> run(Map.of(), "--once"))
        .satisfies(
            thrown ->
                assertThat(ExceptionUtils.findThrowable(thrown, LakestreamException.class).get())
                    .hasMessageContainingAll("a_damaged", object, "b_strict", "offset 100")
                    .hasMessageNotContaining("c_healthy"));

    lake.assertMaterialized(healthy, 300);
  }

  @Test
  void aFailingStreamIsRetriedWhileTheOthersGoOn() throws Exception {
    StreamId strict = lake.create("a_strict", Map.of("bad-records", "fail"));
    lake.writeMisfit(strict);
    lake.write(strict, 0, 300);
    StreamId healthy = filled("b_healthy", Map.of());

    run(DETACHED);
    await(() -> cluster.counter("failedTasks") > 0);
    await(() -> lake.tableRows(healthy) >= 300 && lake.tableRows(strict) >= 200);
    lake.assertMaterialized(healthy, 300);
    assertThat(lake.tableRows(strict)).isEqualTo(200);

    await(() -> lake.status(strict, "last_error").get(0).contains("offset 0"));
    assertThat(lake.status(healthy, "last_error")).containsOnly("null");

    lake.write(strict, 300, 600);
    lake.catalog.setStreamOptions(strict, Map.of("bad-records", "dead-letter"));
    await(() -> lake.tableRows(strict) >= 600);
    lake.assertMaterialized(strict, 600);
    await(() -> lake.status(strict, "last_error").get(0).equals("null"));
  }

  @Test
  void onceRefusesAPatternThatMatchesNothing() {
    filled("orders", Map.of());

    assertThatThrownBy(() -> run(Map.of(), "--once", "--streams", "orders"))
        .isInstanceOf(LakestreamException.class)
        .hasMessageContainingAll("matches --streams 'orders'", "namespace.name");
  }

  @Test
  void refusesAnUnknownOrRepeatedOption() {
    assertThatThrownBy(() -> run(Map.of(), "--option", "colour=red"))
        .hasMessageContaining("colour");
    assertThatThrownBy(() -> run(Map.of(), "--option", "warehouse=" + folder))
        .hasMessageContaining("Keep one");
  }

  @Test
  void refusesAGracePeriodThatIsTooShortOrHasNoUnit() {
    assertThatThrownBy(() -> run(Map.of(), "--grace-period", "14 min"))
        .hasMessageContaining("15 min or more");
    assertThatThrownBy(() -> run(Map.of(), "--grace-period", "60"))
        .hasMessageContainingAll("--grace-period", "unit");
  }
}
