package dev.lakestream.materialize;

import static dev.lakestream.materialize.copies.CopyLake.options;
import static dev.lakestream.testing.StubRegistry.framed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.index.IndexKey;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.warehouse.TablePlace;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.copies.IcebergRows;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.UrsaCluster;
import dev.lakestream.testing.servers.FaultyHttpProxy;
import dev.lakestream.testing.servers.FaultyS3Proxy;
import dev.lakestream.testing.servers.S3Server;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What copies ask of the stores that their streams are in. */
class CopyCostTest extends JobTest {
  @Test
  void threeCopiesThatKeepUpReadNoMoreOfTheWalThanNone() throws Exception {
    S3Server s3 = S3Server.shared();
    try (FaultyS3Proxy proxy = new FaultyS3Proxy(s3)) {
      Map<String, String> options = proxy.options();
      options.putAll(
          Map.of(
              "warehouse",
              s3.newWarehouse(),
              "metadata",
              "sqlite:" + folder.resolve("metadata.db"),
              "iceberg.type",
              "jdbc",
              "iceberg.uri",
              "jdbc:sqlite:" + folder.resolve("iceberg.db"),
              "iceberg.jdbc.busy_timeout",
              "60000"));
      useLake(options);
      StreamId plain = lake.create("plain", Map.of());
      StreamId copied =
          lake.create(
              "copied",
              options(
                  "copy.a.target=iceberg",
                  "copy.b.target=delta",
                  "copy.c.target=iceberg",
                  "copy.c.partition-by=bucket(2, id)"));
      run(DETACHED);

      long withNone = walReadsOfRounds(proxy, plain, List.of("default.plain"));
      long withThree =
          walReadsOfRounds(
              proxy, copied, List.of("default.copied/a", "default.copied/b", "default.copied/c"));
      assertThat(withThree).isEqualTo(withNone).isEqualTo(3 * TestLake.PARTITIONS);
      cluster.cancelJobs();
    }
  }

  private long walReadsOfRounds(FaultyS3Proxy proxy, StreamId stream, List<String> readers)
      throws Exception {
    int before = proxy.requests().size();
    for (int round = 1; round <= 3; round++) {
      int records = 30 * round;
      lake.write(stream, records - 30, records);
      await(
          () -> readers.stream().allMatch(reader -> cluster.metric(reader, "records") == records));
    }
    return proxy.requests().stream()
        .skip(before)
        .filter(
            request ->
                request.method().equals("GET")
                    && request.target().matches("[^?]*/wal/(\\d+/){6}[^?]+"))
        .count();
  }

  @Test
  void anAttachedTopicBecomesAnIcebergTableAndNothingInItsClusterChanges() throws Throwable {
    try (UrsaCluster ursa = new UrsaCluster();
        StubRegistry registry = new StubRegistry();
        FaultyS3Proxy proxy = new FaultyS3Proxy(S3Server.shared())) {
      ursa.createTopic("shop.orders", "t1", List.of(7L, 8L), Map.of());
      ursa.createTopic("other", "t2", List.of(9L), Map.of());
      int first = registry.registerAvro("shop.orders-value", "{'name':'id','type':'long'}");
      int second =
          registry.registerAvro(
              "shop.orders-value", "{'name':'id','type':'long'},{'name':'size','type':'int'}");
      Map<String, String> attached = ursa.options();
      append(
          attached,
          message("a", framed(first, 2)),
          message("b", framed(first, 4)),
          message("c", new byte[] {9}));
      attached.put("schema-registry.url", registry.url());
      attached.put("s3.endpoint", proxy.endpoint());
      Path tables = folder.resolve("tables");
      Path file =
          Files.writeString(
              folder.resolve("copies"),
              """
              connection.iceberg.warehouse = %s
              copy.latest.target = iceberg
              copy.latest.streams = default\\.shop\\..*
              copy.latest.table = kafka.{stream.name}
              copy.latest.mode = upsert
              copy.latest.commit-interval = 0 s
              """
                  .formatted(tables));
      List<String> arguments = new ArrayList<>();
      attached.forEach((key, value) -> arguments.add("--option=" + key + "=" + value));
      assertThatThrownBy(() -> submit(Map.of(), arguments))
          .hasMessageContaining("give it with --copies");
      arguments.add("--copies=" + file);

      assertOxiaUnchanged(
          ursa,
          () -> submit(Map.of(), Stream.concat(arguments.stream(), Stream.of("--once")).toList()));
      assertThat(progressLines())
          .first()
          .isEqualTo("default.shop.orders: 2 records to copy latest, and 1 left out");

      append(ursa.options(), message("a", framed(second, 6, 14)), message("b", null));
      assertOxiaUnchanged(
          ursa,
          () -> {
            submit(DETACHED, arguments);
            await(() -> cluster.metric("default.shop.orders/latest", "records") == 2);
            cluster.cancelJobs();
          });
      assertThat(proxy.requests())
          .extracting(FaultyHttpProxy.Request::method)
          .isNotEmpty()
          .isSubsetOf("GET", "HEAD");

      try (TablePlace place =
          TablePlace.open(
              lake.warehouse,
              WarehouseConfig.ofTables(Map.of("warehouse", tables.toString()), "the test"))) {
        assertThat(
                IcebergRows.of(
                    place.catalog().loadTable(TableIdentifier.of("kafka", "shop.orders")),
                    "_stream_key",
                    "id",
                    "size"))
            .containsExactly("a|3|7");
        assertThat(
                IcebergRows.of(
                    place.catalog().loadTable(TableIdentifier.of("kafka", "shop.orders_dlt")),
                    "_stream_key"))
            .containsExactly("c");
      }
    }
  }

  private static void assertOxiaUnchanged(UrsaCluster ursa, Executable job) throws Throwable {
    List<Key> records = recordsOf(ursa);
    long first = probe(ursa);
    long second = probe(ursa);
    job.execute();
    assertThat(probe(ursa) - second).isEqualTo(second - first);
    assertThat(recordsOf(ursa)).isNotEmpty().isEqualTo(records);
  }

  /**
   * Any write to a shard takes its next version, and so shifts those of these keys, which are on
   * all.
   */
  private static long probe(UrsaCluster ursa) {
    return Stream.of(ursa.storage, ursa.catalog)
        .flatMapToLong(
            store ->
                IntStream.range(0, 40)
                    .mapToLong(n -> store.put(Key.of("/probe/" + n), new byte[0]).version()))
        .sum();
  }

  private static List<Key> recordsOf(UrsaCluster ursa) {
    Stream<MetadataStore.Entry> index =
        Stream.of(7L, 8L)
            .map(IndexKey::sequence)
            .flatMap(
                first ->
                    ursa
                        .storage
                        .scan(first, new Key(first.path() + "~", first.partitionKey()), 100)
                        .stream());
    Stream<MetadataStore.Entry> catalog =
        Stream.of("/streams/default", "/admin/streams/default")
            .flatMap(folder -> ursa.catalog.children(folder).stream());
    return Stream.concat(index, catalog).map(MetadataStore.Entry::key).toList();
  }

  private static Message message(String key, byte[] value) {
    return Message.of(key.getBytes(UTF_8), value);
  }

  private static void append(Map<String, String> options, Message... messages) {
    try (StreamCatalog catalog = Lakestream.open(options);
        StreamWriter writer = catalog.openWriter(StreamId.parse("default.shop.orders"))) {
      for (Message message : messages) {
        var unused = writer.write(message);
      }
    }
  }

  private void submit(Map<String, String> settings, List<String> arguments) throws Exception {
    MaterializeJob.parse(arguments.toArray(String[]::new))
        .run(cluster.environment(settings), new PrintStream(progress, true, UTF_8));
  }
}
