package dev.lakestream.internal.store.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.LakestreamException.Kind;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.testing.TestWarehouse;
import dev.lakestream.testing.servers.FaultyHttpProxy.Reply;
import dev.lakestream.testing.servers.FaultyHttpProxy.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3OutageTest extends ProxiedStoreTest {
  @TempDir Path folder;

  private TestWarehouse openWarehouse() {
    return new TestWarehouse(
        folder,
        open(),
        IcebergCatalogs.properties(warehouseUri, folder.resolve("iceberg.db"), Map.of(), Map.of()));
  }

  @Test
  void everyCallRidesOutThirtySecondsOfSlowDown() {
    try (ObjectStore store = open()) {
      slowDownFor(30);
      store.put("a/b", random(9));
      slowDownFor(30);
      assertThat(store.get("a/b")).isEqualTo(random(9));
      slowDownFor(30);
      assertThat(store.findSize("a/b")).hasValue(9);
      slowDownFor(30);
      assertThat(store.list("a")).hasSize(1);
      slowDownFor(30);
      store.delete("a/b");
      assertThat(store.retries()).isEqualTo(proxy.requests().size() - 6).isGreaterThan(5 * 8);
    }
  }

  @ParameterizedTest
  @CsvSource({"500,InternalError,9,true", "409,ConditionalRequestConflict,8,false"})
  void aRepeatedCreationTellsItsOwnFirstCopyFromAnother(
      int status, String code, int landedSize, boolean own) {
    try (ObjectStore store = open();
        ObjectStore direct = S3ObjectStore.open(warehouseUri, server.options())) {
      proxy.intercept(
          request -> {
            if (!request.method().equals("PUT") || direct.findSize("a").isPresent()) {
              return null;
            }
            direct.put("a", random(landedSize));
            return Reply.error(status, code);
          });
      assertThat(store.putIfAbsent("a", random(9))).isEqualTo(own);
      assertThat(requests("PUT")).hasSize(2);
      assertThat(store.get("a")).isEqualTo(random(landedSize));
    }
  }

  @Test
  void givesUpAtTheLimitThatIsSet() {
    try (ObjectStore store =
        open(
            "s3.retry.num-retries",
            "3",
            "s3.retry.min-wait-ms",
            "8",
            "s3.retry.max-wait-ms",
            "8")) {
      slowDownFor(30);
      assertFails(Kind.UNAVAILABLE, "SlowDown", () -> store.put("a", random(1)));
      assertThat(requests("PUT")).hasSize(4);
      assertThat(pausedMillis).hasValueBetween(12, 24);
    }
  }

  @Test
  void resumesWhereABodyWasCutAndKeepsNoConnection() {
    byte[] content = random(1 << 17);
    try (ObjectStore store = open("s3.retry.num-retries", "0")) {
      store.put("a", content);
      proxy.cutEvery(1);
      assertThat(store.get("a", 10, 8)).isEqualTo(Arrays.copyOfRange(content, 10, 18));
      List<Request> reads = requests("GET").subList(1, 5);
      assertThat(reads)
          .extracting(read -> read.headers().get("range"))
          .containsExactly("bytes=10-17", "bytes=14-17", "bytes=16-17", "bytes=17-17");
      assertThat(reads.subList(1, 4)).allMatch(read -> read.headers().containsKey("if-match"));
      // Were a connection lost with each cut, the pool would run dry.
      while (proxy.cuts() < 300) {
        assertThat(store.get("a")).isEqualTo(content);
      }
      assertThat(store.retries()).isEqualTo(proxy.cuts());
    }
  }

  @Test
  void neverJoinsTheHalvesOfTwoVersions() {
    try (ObjectStore store = open();
        ObjectStore direct = S3ObjectStore.open(warehouseUri, server.options())) {
      store.put("a", random(1000));
      AtomicBoolean replaced = new AtomicBoolean();
      proxy.cutEvery(1);
      proxy.intercept(
          request -> {
            if (proxy.cuts() == 1 && !replaced.getAndSet(true)) {
              direct.put("a", random(1001));
            }
            return null;
          });
      assertThat(store.get("a")).isEqualTo(random(1001));
    }
  }

  @Test
  void writesAndARestoredCommitLandOnceThroughAnOutage() throws IOException {
    StreamDescriptor stream;
    PreparedCommit commit;
    try (TestWarehouse warehouse = openWarehouse()) {
      stream = warehouse.create("events", "v STRING", "format", "raw");
      slowDownFor(30);
      warehouse.write(stream, 0, "a", "b");
      try (StagedWriter writer =
          new StagedWriter(warehouse.storage(), stream, UUID.randomUUID(), 0)) {
        TestWarehouse.append(writer, 0, "c", "d");
        slowDownFor(30);
        commit = writer.prepare().orElseThrow();
      }
    }
    slowDownFor(30);
    try (TestWarehouse restored = openWarehouse()) {
      slowDownFor(30);
      restored.sound().transactions().commit(commit);
      restored.sound().transactions().commit(commit);
      assertThat(restored.values(stream, 0)).containsExactly("a", "b", "c", "d");
      assertThat(pausedMillis).hasValueGreaterThanOrEqualTo(4 * 30_000);
      assertThat(restored.storage().objects().retries()).isPositive();
    }
  }

  @Test
  void aReplayGivesEachRecordOnceThoughEveryTenthBodyIsCut() throws IOException {
    List<String> values = IntStream.range(0, 40).mapToObj(i -> "value " + i).toList();
    try (TestWarehouse warehouse = openWarehouse()) {
      StreamDescriptor stream = warehouse.create("events", "v STRING", "format", "raw");
      values.forEach(value -> warehouse.write(stream, 0, value));
      proxy.cutEvery(10);
      assertThat(warehouse.values(stream, 0)).isEqualTo(values);
      assertThat(proxy.cuts()).isGreaterThanOrEqualTo(4);

      warehouse.sound().materializer().compactAll(stream);
      int cutsBeforeParquet = proxy.cuts();
      for (int replay = 0; replay < 10; replay++) {
        assertThat(warehouse.values(stream, 0)).isEqualTo(values);
      }
      assertThat(proxy.cuts()).isGreaterThan(cutsBeforeParquet);
      assertThat(warehouse.tableColumn("events", "v")).containsExactlyInAnyOrderElementsOf(values);
    }
  }
}
