package dev.lakestream.materialize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.TrimMarks;
import java.util.Collection;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Merging, retention and cleaning, as the job does them. */
class MaintenanceTest extends JobTest {
  @Test
  void aSlowMergeIsHandedOutOnceAndCommitsThoughAppendsKeepLanding() throws Exception {
    StreamId orders = withSmallFiles(Map.of("table.freshness", "8 s"));
    long small = lake.parquetFiles();
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    await(() -> lake.parquetFiles() >= small + TestLake.PARTITIONS);

    // With no checkpoint the merges stay under way, while the journal moves and is planned anew.
    lake.writeAndCompact(orders, 24, 27);
    lake.writeAndCompact(orders, 27, 30);
    lake.write(orders, 30, 33);
    lake.catalog.setStreamOptions(orders, Map.of("table.freshness", "1 s"));
    await(() -> lake.parquetFiles() >= small + 4 * TestLake.PARTITIONS);
    assertThat(lake.parquetPaths())
        .filteredOn(file -> file.getFileName().toString().startsWith("0-0-"))
        .hasSize(2);
    await(
        () -> {
          cluster.tryCheckpoint();
          return cluster.metric(orders, "mergedFiles") >= small && lake.tableRows(orders) >= 33;
        });
    cluster.cancelJobs();
    run(Map.of(), "--once");

    lake.assertMaterialized(orders, 33);
    assertThat(lake.indexedKeys(orders)).hasSizeLessThanOrEqualTo(4 * TestLake.PARTITIONS);
  }

  @Test
  void onceMergesAndCleansOnlyTheStreamsThatItIsGiven() throws Exception {
    StreamId orders = withSmallFiles(Map.of("table.snapshot-retention", "1 ms"));
    StreamId other = lake.create("other", Map.of("table.snapshot-retention", "1 ms"));
    lake.writeAndCompact(other, 0, 3);
    lake.writeAndCompact(other, 3, 6);

    run(Map.of(), "--once", "--streams", "default.orders", "--grace-period", "15 min");

    lake.assertMaterialized(orders, 24);
    assertThat(lake.indexedKeys(orders)).hasSize(TestLake.PARTITIONS);
    assertThat(progressLines()).contains("default.orders: merged 24 files into 3");
    assertThat(lake.table("default.orders").snapshots()).hasSize(1);
    assertThat(lake.table("default.other").snapshots()).hasSize(2);
  }

  @Test
  void recordsThatOutlivedRetentionUncompactedReachTheTableBeforeTheyAreTrimmed() throws Exception {
    StreamId orders = filled("orders", Map.of("retention", "1 ms"));
    StreamId brief = filled("brief", Map.of("table.retention", "1 ms"));
    StreamId cleaned = lake.create("cleaned", Map.of("table.snapshot-retention", "1 ms"));
    lake.writeAndCompact(cleaned, 0, 3);
    lake.writeAndCompact(cleaned, 3, 6);
    StreamDescriptor stream = lake.warehouse.streams().load(orders);

    run(DETACHED);
    await(
        () ->
            stream.logs().stream()
                .allMatch(log -> TrimMarks.fetch(lake.warehouse.storage(), log) == 100));
    await(() -> lake.tableRows(orders) >= 300);

    assertThat(lake.column("default.orders", "id")).hasSize(300).doesNotHaveDuplicates();
    await(() -> lake.journal(brief).fetchLast().tableStarts().size() == TestLake.PARTITIONS);
    await(() -> lake.status(brief, "is_behind").stream().allMatch("false"::equals));
    assertThat(lake.tableRows(brief)).isZero();
    await(() -> ((Collection<?>) lake.table("default.cleaned").snapshots()).size() == 1);
  }

  @Test
  void filesFollowFreshnessAndNotCheckpointsAndIdlingAddsNone() throws Exception {
    StreamId orders = lake.create("orders", Map.of("table.freshness", "4 s"));
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    await(() -> cluster.metric(orders, "files") == 0);
    long start = System.currentTimeMillis();
    for (int checkpoint = 0; checkpoint < 100; checkpoint++) {
      lake.write(orders, 3 * checkpoint, 3 * checkpoint + 3);
      cluster.tryCheckpoint();
    }
    long halvesOfFreshness = (System.currentTimeMillis() - start) / 2000;
    checkpointUntilRows(orders, 300);
    long compacted = cluster.metric(orders, "files");
    int live = lake.indexedKeys(orders).size();
    assertThat(compacted).isBetween(3L, TestLake.PARTITIONS * (halvesOfFreshness + 2));

    for (int checkpoint = 0; checkpoint < 100; checkpoint++) {
      cluster.checkpoint();
    }

    assertThat(cluster.metric(orders, "files")).isEqualTo(compacted);
    assertThat(lake.indexedKeys(orders)).hasSizeLessThanOrEqualTo(live);
  }

  private StreamId withSmallFiles(Map<String, String> options) {
    StreamId orders = lake.create("orders", options);
    for (int file = 0; file < 8; file++) {
      lake.writeAndCompact(orders, 3 * file, 3 * file + 3);
    }
    return orders;
  }
}
