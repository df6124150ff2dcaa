package dev.lakestream.materialize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.S3Server;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** That running jobs delete what nothing needs, once the grace period has passed. */
@Timeout(400)
class GracePeriodTest extends JobTest {
  private static final Map<String, String> BOTH_FORMATS = Map.of("table.formats", "iceberg,delta");
  private static final int RECORDS = 18;

  @Test
  void oneJobLeavesOneCopyOfAStreamAndNothingOfADroppedOne() throws Exception {
    run(DETACHED);

    checkMergingAndCleaning();
  }

  @Test
  void soDoTwoJobsOnS3AndOxia() throws Exception {
    S3Server s3 = S3Server.shared();
    Map<String, String> options = new HashMap<>(s3.options());
    options.put("warehouse", s3.newWarehouse());
    options.put("metadata", OxiaServer.shared().newNamespace());
    options.put("iceberg.type", "jdbc");
    options.put("iceberg.uri", "jdbc:sqlite:" + folder.resolve("iceberg.db"));
    options.put("iceberg.jdbc.busy_timeout", "60000");
    useLake(options);

    // With an option of its own, the second job shares no client with the first.
    try (Warehouse unused = lake.connect(Map.of("iceberg.clients", "3"))) {
      run(DETACHED);
      run(DETACHED, "--option", "iceberg.clients=3");

      checkMergingAndCleaning();

      assertThat(cluster.liveJobs()).hasSize(2);
    }
  }

  private void checkMergingAndCleaning() throws Exception {
    StreamId orders = lake.create("orders", BOTH_FORMATS);
    StreamId gone = lake.create("gone", BOTH_FORMATS);
    String goneFolder = lake.warehouse.streams().load(gone).folder();
    lake.write(gone, 0, 3);
    for (int from = 0; from < RECORDS; from += 6) {
      int until = from + 6;
      lake.write(orders, from, until);
      await(() -> lake.tableRows(orders) >= until);
    }
    await(() -> lake.tableRows(gone) >= 3);
    lake.write(gone, 3, 6);
    lake.catalog.dropStream(gone);
    StreamDescriptor stream = lake.warehouse.streams().load(orders);
    List<String> wal = lake.keys("wal");
    List<String> small = parquet(lake.keys(stream.folder()));

    AtomicBoolean done = new AtomicBoolean();
    ExecutorService reader = Executors.newSingleThreadExecutor();
    try {
      Future<?> replays =
          reader.submit(
              () -> {
                do {
                  lake.assertReplays(orders, RECORDS);
                  Thread.sleep(50);
                } while (!done.get());
                return null;
              });

      // Enough for a quiet stream's merges and for a cleaning pass, but not for the grace period.
      lake.skip(Duration.ofMinutes(20));
      await(() -> lake.indexedKeys(orders).size() == TestLake.PARTITIONS);
      await(() -> !lake.keys("manifests/cleaner/wal").isEmpty());
      assertThat(lake.keys("wal")).isNotEmpty().containsAll(wal);
      assertThat(parquet(lake.keys(goneFolder))).isNotEmpty();
      assertThat(small).hasSizeGreaterThan(TestLake.PARTITIONS);

      await(
          () -> {
            lake.skip(Duration.ofMinutes(20));
            return lake.keys("wal").isEmpty()
                && lake.keys(goneFolder).isEmpty()
                && parquet(lake.keys(stream.folder())).size() == TestLake.PARTITIONS;
          });
      done.set(true);
      replays.get();
    } finally {
      reader.shutdownNow();
    }

    lake.assertMaterialized(orders, RECORDS);
    assertThat(lake.warehouse.tables().open(stream))
        .allMatch(table -> table.foreignCommit().isEmpty())
        .map(table -> parquet(List.copyOf(table.fetchNamedObjects())))
        .filteredOn(files -> !files.isEmpty())
        .containsExactly(parquet(lake.indexedKeys(orders)), parquet(lake.indexedKeys(orders)));

    // The cleaned stream and tables still take records.
    lake.write(orders, RECORDS, RECORDS + 3);
    await(() -> lake.status(orders, "is_behind").stream().allMatch("false"::equals));
    assertThat(lake.column("default.orders", "id")).hasSize(RECORDS + 3).doesNotHaveDuplicates();
    lake.assertReplays(orders, RECORDS + 3);
  }

  private static List<String> parquet(List<String> keys) {
    return keys.stream()
        .filter(key -> key.endsWith(".parquet") && !key.contains("_delta_log"))
        .sorted()
        .toList();
  }
}
