package dev.lakestream.bench.driver;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamReader;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.Orders;
import dev.lakestream.bench.Target;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.testing.servers.OxiaServer;
import dev.lakestream.testing.servers.S3Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A warehouse with one stream. The driver reaches it directly, and so is not delayed or counted.
 */
final class Site extends Dataset {
  private static final StreamId STREAM = StreamId.parse("default.orders");

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final Map<String, String> options = new HashMap<>();
  private final int partitions;
  private final Target target;
  private final StreamCatalog catalog;
  private final Warehouse warehouse;
  private String tableName = STREAM.name();

  Site(Engines engines, Settings.Stores stores, Network network, int partitions)
      throws IOException {
    super(engines);
    this.partitions = partitions;
    Path folder = Files.createTempDirectory("warehouse");
    if (stores == Settings.Stores.S3) {
      options.putAll(S3Server.shared().options());
      options.put("warehouse", S3Server.shared().newWarehouse());
      options.put("metadata", keep(OxiaServer.start()).address());
      options.put("iceberg.type", "jdbc");
      options.put("iceberg.uri", "jdbc:sqlite:" + folder.resolve("iceberg.db"));
      options.put("iceberg.jdbc.busy_timeout", "60000");
    } else {
      options.put("warehouse", folder.toString());
    }
    target = new Target("orders", network == null ? options : behindProxies(network));
    warehouse = keep(Warehouse.open(WarehouseConfig.of(options)));
    parts.push(() -> deleteUnder(""));
    catalog = keep(Lakestream.open(options));
    catalog.createStream(
        STREAM, Orders.columns("TIMESTAMP(3)"), Map.of("partitions", Integer.toString(partitions)));
  }

  private Map<String, String> behindProxies(Network network) throws IOException {
    URI oxia = URI.create(options.get("metadata"));
    Map<String, String> routed = new HashMap<>(options);
    routed.put(
        "s3.endpoint",
        "http://" + keep(new S3Proxy(S3Server.shared().endpoint(), network)).address());
    routed.put(
        "metadata",
        "oxia://" + keep(new OxiaProxy(oxia.getAuthority(), network)).address() + oxia.getPath());
    return routed;
  }

  private <T extends AutoCloseable> T keep(T part) {
    parts.push(part);
    return part;
  }

  @Override
  Target target() {
    return target;
  }

  @Override
  void load(Events events) {
    try (StreamWriter writer = catalog.openWriter(STREAM)) {
      for (long number = 0; number < events.count(); number++) {
        append(writer, events, number);
      }
    }
  }

  /**
   * Gives each record an index record of its own. The count must be a multiple of the partitions'.
   */
  void loadOneByOne(Events events) throws Exception {
    int writers = 16;
    Threads.runAll(
        writers,
        first -> {
          try (StreamWriter writer = catalog.openWriter(STREAM)) {
            for (long object = first; object < events.count() / partitions; object += writers) {
              for (int partition = 0; partition < partitions; partition++) {
                append(writer, events, object * partitions + partition);
              }
              writer.flush();
            }
          }
          return first;
        });
  }

  private void append(StreamWriter writer, Events events, long number) {
    // A failure shows when the writer is closed.
    var unused =
        writer.write(
            events.keyed()
                ? Message.of(Orders.customerKey(number), events.get(number))
                : Message.of(events.get(number)).withPartition((int) (number % partitions)));
  }

  long countIndexRecords() {
    StreamDescriptor stream = warehouse.streams().load(STREAM);
    return IntStream.range(0, partitions)
        .mapToLong(
            partition ->
                new LogIndex(warehouse.storage(), stream.log(partition))
                    .records(0, LogIndex.UNBOUNDED)
                    .count())
        .sum();
  }

  @Override
  Digest readBack() {
    Digest.Builder digest = new Digest.Builder(Digest.WHOLE);
    try (StreamReader reader = catalog.openReader(STREAM)) {
      for (List<StreamRecord> batch = reader.poll(Duration.ZERO);
          !batch.isEmpty();
          batch = reader.poll(Duration.ZERO)) {
        batch.forEach(record -> digest.add(record.value()));
      }
    }
    return digest.build();
  }

  /** A stream has its table from the start. */
  @Override
  void prepareTable() {}

  @Override
  void prepareCopy(boolean upserts) {
    Map<String, String> copy = new HashMap<>(Map.of("copy.c.target", "iceberg"));
    if (upserts) {
      copy.putAll(Map.of("copy.c.mode", "upsert", "copy.c.primary-key", "customer_id"));
    }
    catalog.setStreamOptions(STREAM, copy);
    tableName = "orders_c";
  }

  @Override
  Table table() {
    Catalog tables =
        IcebergCatalogs.open(warehouse.storage(), WarehouseConfig.of(options).icebergProperties());
    keep((AutoCloseable) tables);
    return tables.loadTable(TableIdentifier.of("default", tableName));
  }

  @Override
  long logBytes() {
    return bytesUnder("wal");
  }

  @Override
  long tableBytes() {
    return bytesUnder("") - logBytes();
  }

  void deleteWal() {
    deleteUnder("wal");
  }

  private void deleteUnder(String folder) {
    objects().list(folder).parallelStream().forEach(object -> objects().delete(object.key()));
  }

  private long bytesUnder(String folder) {
    return objects().list(folder).stream().mapToLong(ObjectStore.Listed::size).sum();
  }

  private ObjectStore objects() {
    return warehouse.storage().objects();
  }

  @Override
  public void close() throws Exception {
    while (!parts.isEmpty()) {
      parts.pop().close();
    }
  }
}
