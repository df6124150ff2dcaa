package dev.lakestream.materialize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;

/** What goes wrong around a commit, and that each record is in the table once all the same. */
class RecoveryTest extends JobTest {
  @Test
  void aCommitThatLandsAfterTheRestartedCommitterHasCheckedDoublesNoRow() throws Exception {
    StreamId orders = filled("orders", Map.of());
    AtomicReference<Runnable> inFlight = new AtomicReference<>();
    AtomicBoolean landed = new AtomicBoolean();
    ScriptedCatalog.script =
        (table, commit) -> {
          if (inFlight.compareAndSet(null, commit)) {
            new CountDownLatch(1).await();
          } else if (!landed.get()) {
            inFlight.get().run();
            landed.set(true);
          }
          commit.run();
        };
    run(DETACHED, ScriptedCatalog.arguments(lake.folder));
    await(() -> inFlight.get() != null);

    cluster.replaceTaskManager();
    await(landed::get);
    lake.write(orders, 300, 330);

    awaitMaterialized(orders, 330);
  }

  @Test
  void aCommitWhoseReplyIsLostIsNotRepeatedByANewJobFromTheCheckpoint() throws Exception {
    StreamId orders = filled("orders", Map.of());
    ScriptedCatalog.script =
        (table, commit) -> {
          commit.run();
          new CountDownLatch(1).await();
        };
    Map<String, String> retaining = new HashMap<>(DETACHED_WITH_MANUAL_CHECKPOINTS);
    retaining.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    retaining.put(
        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    run(retaining, ScriptedCatalog.arguments(lake.folder));
    checkpointUntilRows(orders, 1);
    String checkpoint = cluster.checkpoint();
    cluster.cancelJobs();

    lake.write(orders, 300, 330);
    run(restoring(checkpoint));

    awaitMaterialized(orders, 330);
  }

  @Test
  void resumesWithNoDuplicatesAfterAnOutsiderRewroteTheTableAndExpiredOurSnapshots()
      throws Exception {
    StreamId orders = filled("orders", Map.of());
    run(DETACHED);
    awaitMaterialized(orders, 300);
    String savepoint = cluster.stopWithSavepoint(folder.resolve("savepoints"));
    Table table = lake.table("default.orders");
    RewriteFiles rewrite = table.newRewrite();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        DataFile ours = task.file();
        String theirs = ours.location().replace("/_data/", "/");
        Files.copy(Path.of(URI.create(ours.location())), Path.of(URI.create(theirs)));
        rewrite
            .deleteFile(ours)
            .addFile(DataFiles.builder(table.spec()).copy(ours).withPath(theirs).build());
      }
    }
    rewrite.commit();
    table.updateProperties().set("gc.enabled", "true").commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).deleteWith(file -> {}).commit();
    assertThat(table.snapshots()).hasSize(1);

    lake.write(orders, 300, 330);
    run(restoring(savepoint));
    await(() -> lake.tableRows(orders) >= 330);

    assertThat(lake.column("default.orders", "id")).hasSize(330).doesNotHaveDuplicates();
    assertThat(lake.status(orders, "foreign_commit").get(1)).contains("replace");
  }

  @Test
  void filesThatVanishBetweenCheckpointAndCommitAreRebuiltAfterTheRestore() throws Exception {
    StreamId orders = startWithUncommittedFiles();
    String savepoint = cluster.savepoint(folder.resolve("savepoints"));
    cluster.cancelJobs();
    assertThat(lake.tableRows(orders)).isZero();
    for (Path file : lake.parquetPaths()) {
      Files.delete(file);
    }

    run(restoring(savepoint));

    awaitMaterialized(orders, 300);
  }

  @Test
  void aRunningJobWritesAgainWhatASweepHasBarredOrWhatHasVanished() throws Exception {
    StreamId orders = startWithUncommittedFiles();
    List<Path> barred = lake.parquetPaths();
    lake.journal(orders).sweep(System.currentTimeMillis() + 1);
    await(() -> lake.parquetFiles() >= 2 * TestLake.PARTITIONS);
    for (Path file : lake.parquetPaths()) {
      if (!barred.contains(file)) {
        Files.delete(file);
      }
    }

    checkpointUntilRows(orders, 300);

    lake.assertMaterialized(orders, 300);
    assertThat(lake.indexedKeys(orders).stream().map(lake.folder::resolve))
        .doesNotContainAnyElementsOf(barred);
  }

  @Test
  void aPausedJobThatResumesAfterItsSuccessorMovesNothingBack() throws Exception {
    StreamId orders = startWithUncommittedFiles();
    List<Path> stale = lake.parquetPaths();
    lake.write(orders, 300, 600);
    run(Map.of(), "--once");
    List<String> successors = lake.indexedKeys(orders);

    lake.write(orders, 600, 630);
    checkpointUntilRows(orders, 630);

    lake.assertMaterialized(orders, 630);
    assertThat(lake.indexedKeys(orders)).containsAll(successors);
    assertThat(lake.indexedKeys(orders).stream().map(lake.folder::resolve))
        .doesNotContainAnyElementsOf(stale);
    List<Long> positions = new ArrayList<>();
    lake.table("default.orders")
        .snapshots()
        .forEach(
            snapshot ->
                positions.add(Long.parseLong(snapshot.summary().get("lakestream.position"))));
    assertThat(positions).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void oneBadRecordAmongAHundredIsOneDeadLetterDespiteARestart() throws Exception {
    StreamId orders = lake.create("orders", Map.of());
    lake.write(orders, 0, 60);
    lake.writeMisfit(orders);
    lake.write(orders, 60, 99);
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    await(() -> lake.parquetFiles() > TestLake.PARTITIONS);

    cluster.replaceTaskManager();
    checkpointUntilRows(orders, 99);
    await(() -> !lake.column("default.orders_dlt", "reason").isEmpty());

    lake.assertMaterialized(orders, 99);
    assertThat(lake.column("default.orders_dlt", "_stream_raw"))
        .containsExactly(ByteBuffer.wrap("not json".getBytes(UTF_8)));
    assertThat(lake.column("default.orders_dlt", "_stream_partition")).containsExactly(0);
    assertThat(lake.column("default.orders_dlt", "_stream_offset")).containsExactly(20L);
    assertThat(lake.column("default.orders_dlt", "reason"))
        .singleElement()
        .asString()
        .contains("JSON");
  }

  private StreamId startWithUncommittedFiles() throws Exception {
    StreamId orders = filled("orders", Map.of());
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    await(() -> lake.parquetFiles() >= TestLake.PARTITIONS);
    return orders;
  }

  private void awaitMaterialized(StreamId stream, int rows) throws Exception {
    await(() -> lake.tableRows(stream) >= rows);
    lake.assertMaterialized(stream, rows);
  }
}
