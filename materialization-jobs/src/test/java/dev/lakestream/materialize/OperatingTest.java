package dev.lakestream.materialize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** That streams are kept apart, and what the job says about each. */
class OperatingTest extends JobTest {
  private static final int COMPACTION = 0;
  private static final int ICEBERG = 1;
  private static final int DELTA = 3;

  @Test
  void hangingTablesHoldUpNeitherOtherStreamsNorCompactionNorTheOtherFormat() throws Exception {
    // More than there are threads at first.
    List<StreamId> stuck =
        IntStream.range(0, 9)
            .mapToObj(
                i ->
                    lake.create(
                        "stuck" + i, Map.of("table.formats", i == 0 ? "iceberg,delta" : "iceberg")))
            .toList();
    stuck.forEach(stream -> lake.write(stream, 0, 1));
    CountDownLatch hanging = new CountDownLatch(stuck.size());
    CountDownLatch release = new CountDownLatch(1);
    ScriptedCatalog.script =
        (table, commit) -> {
          if (table.startsWith("stuck")) {
            hanging.countDown();
            release.await();
          }
          commit.run();
        };
    run(DETACHED, ScriptedCatalog.arguments(lake.folder));
    hanging.await();

    StreamId healthy = filled("healthy", Map.of());
    StreamId first = stuck.get(0);
    lake.write(first, 1, 30);
    await(() -> lake.tableRows(healthy) >= 300 && cluster.metric(first, "records") == 30);
    await(() -> lake.status(first, "is_behind").get(DELTA).equals("false"));
    assertThat(lake.status(first, "is_behind")).startsWith("false", "true");
    assertThat(cluster.metric(first, "freshnessMillis")).isPositive();

    release.countDown();
    await(() -> lake.tableRows(first) >= 30 && cluster.metric(first, "freshnessMillis") == 0);
    lake.assertMaterialized(first, 30);
  }

  @Test
  void aTablesErrorIsShownWithoutSecretsUntilItRecovers() throws Exception {
    StreamId orders = filled("orders", Map.of());
    ScriptedCatalog.script =
        (table, commit) -> {
          throw LakestreamException.Kind.INVALID.error(
              "The password %s is wrong", ScriptedCatalog.PASSWORD);
        };
    run(DETACHED, ScriptedCatalog.arguments(lake.folder));
    await(() -> !lake.status(orders, "last_error").get(ICEBERG).equals("null"));
    await(() -> lake.status(orders, "offset_lag").get(COMPACTION).equals("0"));

    assertThat(lake.status(orders, "last_error")).startsWith("null", "The password *** is wrong");
    assertThat(lake.status(orders, "last_error_time").get(ICEBERG)).endsWith("Z");
    assertThat(cluster.metric(orders, "failures")).isPositive();

    ScriptedCatalog.reset();
    await(
        () ->
            lake.status(orders, "last_error").get(ICEBERG).equals("null")
                && lake.tableRows(orders) >= 300);
    lake.assertMaterialized(orders, 300);
  }

  @Test
  void aSmallStreamIsServedWhileALargeBacklogLasts() throws Exception {
    StreamId large =
        lake.create("a_large", Map.of("table.target-file-size", "1 B", "table.formats", "none"));
    for (int object = 0; object < 100; object++) {
      lake.write(large, 3 * object, 3 * object + 3);
    }
    Map<String, String> oneReader = new HashMap<>(DETACHED_WITH_MANUAL_CHECKPOINTS);
    oneReader.put("parallelism.default", "1");
    run(oneReader);
    await(() -> lake.parquetFiles() > 0);

    StreamId small = filled("b_small", Map.of());
    await(
        () ->
            lake.parquetPaths().stream().filter(file -> file.toString().contains("b_small")).count()
                == 3);
    checkpointUntilRows(small, 300);

    lake.assertMaterialized(small, 300);
    assertThat(lake.status(large, "is_behind")).containsExactly("true");
  }

  @Test
  void eachStreamHasItsOwnMetricsForAsLongAsItExists() throws Exception {
    StreamId orders = filled("orders", Map.of());
    lake.writeMisfit(orders);
    lake.writeValue(orders, "{ \"id\": 300 }");
    StreamId idle = lake.create("idle", Map.of());
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    await(() -> cluster.metric(orders, "offsetLag") == 302);
    assertThat(cluster.metric(orders, "freshnessMillis")).isPositive();

    checkpointUntilRows(orders, 301);
    await(
        () ->
            cluster.metric(orders, "offsetLag") == 0
                && cluster.metric(orders, "freshnessMillis") == 0);

    assertThat(
            Stream.of("records", "deadLetters", "rawFallbacks", "failures")
                .map(name -> cluster.metric(orders, name)))
        .containsExactly(301L, 1L, 1L, 0L);
    assertThat(
            List.of(
                "files", "commitMillis", "tableCommitMillis", "objectRequests", "metadataRequests"))
        .allSatisfy(name -> assertThat(cluster.metric(orders, name)).as(name).isPositive());
    assertThat(Stream.of("records", "files", "offsetLag").map(name -> cluster.metric(idle, name)))
        .containsOnly(0L);

    lake.catalog.dropStream(idle);
    lake.catalog.dropStream(orders);
    lake.create("orders", Map.of());
    await(() -> cluster.metric(idle, "records") == -1 && cluster.metric(orders, "records") == 0);
  }
}
