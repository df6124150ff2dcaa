package dev.lakestream.materialize;

import static dev.lakestream.materialize.copies.CopyLake.options;
import static dev.lakestream.materialize.copies.CopyLake.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.materialize.copies.IcebergRows;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.junit.jupiter.api.Test;

/** Copies in the running job. */
class CopyJobTest extends JobTest {
  private List<String> rows(String table, String... columns) throws IOException {
    try {
      return IcebergRows.of(lake.table("default." + table), columns);
    } catch (NoSuchTableException notYet) {
      return List.of();
    }
  }

  private void put(StreamId stream, String key, String value) {
    try (StreamWriter writer = lake.catalog.openWriter(stream)) {
      var unused = writer.write(record(key, value));
    }
  }

  @Test
  void aKeyThatIsUpdatedOnBothSidesOfAFailedCheckpointHasOneRow() throws Exception {
    StreamId stream =
        lake.create("orders", options("copy.latest.target=iceberg", "copy.latest.mode=upsert"));
    run(DETACHED_WITH_MANUAL_CHECKPOINTS);
    put(stream, "A", "{'id':1}");
    await(() -> lake.parquetFiles() == 1);
    // The job is never told that this one is complete.
    cluster.savepoint(folder.resolve("savepoints"));
    put(stream, "A", "{'id':2}");
    await(() -> lake.parquetFiles() == 2);
    assertThat(rows("orders_latest", "id")).isEmpty();

    await(
        () -> {
          cluster.tryCheckpoint();
          return rows("orders_latest", "id").contains("2");
        });
    assertThat(rows("orders_latest", "_stream_key", "id")).containsExactly("A|2");
  }

  @Test
  void aCopyIsDeclaredPausedAndDroppedUnderARunningJobBesideOneThatHangs() throws Exception {
    // A catalog that takes connections and never answers.
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      Path file =
          Files.write(
              folder.resolve("copies"),
              List.of(
                  "connection.slow.warehouse=" + folder.resolve("slow"),
                  "connection.slow.iceberg.type=rest",
                  "connection.slow.iceberg.uri=http://127.0.0.1:" + silent.getLocalPort()));
      Map<String, String> hanging = new HashMap<>(options("copy.wrong.target=nope"));
      IntStream.range(0, 12)
          .forEach(
              n ->
                  hanging.putAll(
                      options(
                          "copy.h" + n + ".target=iceberg", "copy.h" + n + ".connection=slow")));
      StreamId stream = filled("orders", hanging);
      run(DETACHED, "--copies", file.toString());
      await(() -> cluster.metric("default.orders/wrong", "failing") == 1);

      lake.catalog.setStreamOptions(stream, options("copy.c.target=iceberg"));
      await(() -> cluster.metric("default.orders/c", "records") == 300);
      lake.catalog.setStreamOptions(stream, options("copy.c.paused=true", "copy.d.target=iceberg"));
      await(() -> cluster.metric("default.orders/d", "records") == 300);
      lake.write(stream, 300, 400);
      await(() -> cluster.metric("default.orders/d", "records") == 400);
      assertThat(rows("orders_c", "id")).hasSize(300);

      lake.catalog.setStreamOptions(stream, options("copy.c.paused=false", "copy.d.enabled=false"));
      await(
          () ->
              cluster.metric("default.orders/d", "records") == -1
                  && rows("orders_c", "id").size() == 400);
      assertThat(lake.status(stream, "stage")).contains("copy.c").doesNotContain("copy.d");
      assertThat(cluster.metric("default.orders/h0", "records")).isZero();
    }
  }

  @Test
  void onePassFinishesTheOtherCopiesAndStreamsBeforeItFails() throws Exception {
    StreamId stream =
        filled(
            "orders",
            options("copy.good.target=iceberg", "copy.bad.target=nope", "copy.bad.max-retries=0"));
    lake.writeMisfit(stream);
    lake.writeMisfit(lake.create("strict", options("bad-records=fail")));
    assertThatThrownBy(() -> run(Map.of(), "--once"))
        .rootCause()
        .hasMessageContainingAll(
            "Copy bad of stream default.orders failed",
            "no target 'nope'",
            "Cannot materialize stream default.strict");
    assertThat(rows("orders_good", "id")).hasSize(300);

    lake.catalog.setStreamOptions(stream, options("copy.bad.target=delta"));
    run(Map.of(), "--once", "--streams", "default.orders");
    assertThat(progressLines())
        .contains(
            "default.orders: 300 records to copy bad, and 1 left out",
            "default.orders: 0 records to copy good");
  }
}
