package dev.lakestream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.facade.WarehouseCatalog;
import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.RecentAnswers;
import dev.lakestream.internal.store.RoutedObjects;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.BookKeeperLedgers;
import dev.lakestream.internal.store.ledger.BookKeeperOptions;
import dev.lakestream.internal.store.ledger.Ledgers;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.store.local.SqliteMetadataStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.WalWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.io.CloseableIterable;

/** A warehouse on the embedded stores, with a manual clock and hooks for injecting faults. */
public final class TestWarehouse implements AutoCloseable {
  public final ManualClock clock = new ManualClock();
  public final Path folder;
  public final MemoryBookies bookies = new MemoryBookies();

  private final ScheduledExecutorService executor = Executors.newScheduledThreadPool(8);
  private final MetadataStore metadata;
  private final ObjectStore objects;
  private final Catalog iceberg;
  private final Warehouse sound;
  private final SchemaRegistry registry;

  public TestWarehouse(Path folder) {
    this(folder, SchemaRegistry.NONE);
  }

  public TestWarehouse(Path folder, SchemaRegistry registry) {
    this(
        folder,
        new LocalObjectStore(folder),
        WarehouseConfig.of(Map.of("warehouse", folder.toString())).icebergProperties(),
        registry);
  }

  /** On another object store, which it closes, and any Iceberg catalog. */
  public TestWarehouse(Path folder, ObjectStore objects, Map<String, String> icebergProperties) {
    this(folder, objects, icebergProperties, SchemaRegistry.NONE);
  }

  /** One whose Iceberg tables, which keep absolute paths, can be opened in any other folder. */
  public static TestWarehouse movable(Path folder, SchemaRegistry registry) {
    String root = "file:///warehouse";
    ObjectStore objects =
        new ForwardingObjectStore(new LocalObjectStore(folder)) {
          @Override
          public String uri(String key) {
            return key.isEmpty() ? root : root + "/" + key;
          }
        };
    Map<String, String> catalog =
        IcebergCatalogs.properties(root, folder.resolve("iceberg.db"), Map.of(), Map.of());
    return new TestWarehouse(folder, objects, catalog, registry);
  }

  private TestWarehouse(
      Path folder,
      ObjectStore objects,
      Map<String, String> icebergProperties,
      SchemaRegistry registry) {
    this.registry = registry;
    this.folder = folder;
    this.metadata = new SqliteMetadataStore(folder.resolve("metadata.db"), clock);
    this.objects = objects;
    this.iceberg = IcebergCatalogs.open(storage(objects, metadata), icebergProperties);
    this.sound = through(UnaryOperator.identity(), UnaryOperator.identity());
  }

  /** The warehouse with no faults. */
  public Warehouse sound() {
    return sound;
  }

  public Storage storage() {
    return sound.storage();
  }

  public StreamCatalog api() {
    return new WarehouseCatalog(sound);
  }

  public Catalog iceberg() {
    return iceberg;
  }

  /** The same warehouse as another process would see it through these stores. */
  public Warehouse through(
      UnaryOperator<ObjectStore> objectFaults, UnaryOperator<MetadataStore> metadataFaults) {
    return new Warehouse(
        storage(objectFaults.apply(objects), metadataFaults.apply(metadata)),
        () -> iceberg,
        () -> {});
  }

  public Warehouse throughMetadata(UnaryOperator<MetadataStore> faults) {
    return through(UnaryOperator.identity(), faults);
  }

  public Warehouse throughObjects(UnaryOperator<ObjectStore> faults) {
    return through(faults, UnaryOperator.identity());
  }

  private Storage storage(ObjectStore objectStore, MetadataStore metadataStore) {
    Ledgers ledgers =
        new BookKeeperLedgers(
            BookKeeperOptions.of(Map.of("bookkeeper.uri", "zk://memory/ledgers")).orElseThrow(),
            () -> bookies,
            clock,
            this::sleep);
    return new Storage(
        new RoutedObjects(objectStore, null, ledgers),
        metadataStore,
        clock,
        UUID::randomUUID,
        executor,
        this::sleep,
        registry,
        ledgers,
        new RecentAnswers());
  }

  private void sleep(long millis) {
    clock.advance(Duration.ofMillis(millis));
  }

  /** Creates {@code default.NAME} with options given as key, value, key, value. */
  public StreamDescriptor create(String name, String columns, String... options) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      map.put(options[i], options[i + 1]);
    }
    return sound.streams().create(StreamId.parse(name), StreamSpec.of(columns, map));
  }

  /** Writes the values to a partition as one WAL object. */
  public void write(StreamDescriptor stream, int partition, String... values) {
    try (WalWriter writer = WalWriter.direct(storage(), stream, Duration.ofHours(1))) {
      append(writer, partition, values);
      writer.flush();
    }
  }

  public static void append(RecordWriter writer, int partition, String... values) {
    for (String value : values) {
      byte[] bytes = value.getBytes(UTF_8);
      writer.append(partition, 1000, null, 0, bytes, bytes.length, List.of());
    }
  }

  public List<StreamRecord> records(StreamDescriptor stream, int partition) {
    return api().log(stream.id(), partition).read(0, Integer.MAX_VALUE);
  }

  public List<String> values(StreamDescriptor stream, int partition) {
    return records(stream, partition).stream()
        .map(record -> new String(record.value(), UTF_8))
        .toList();
  }

  /** A partition's typed rows, each as a list of plain values. */
  public List<Object> rows(
      StreamDescriptor stream, int partition, List<Column> columns, ScanListener listener) {
    List<Object> rows = new ArrayList<>();
    try (StreamScanner<RowBatch> scanner =
        StreamScanner.ofRows(storage(), columns, TrimPolicy.FAIL, listener)) {
      scanner.add(
          "", new LogSlice(stream, partition, 0, index(stream, partition).fetchEndOffset()));
      for (Fetched<RowBatch> step = scanner.take(); step != null; step = scanner.take()) {
        if (step.batch() != null) {
          rows.addAll(Vectors.toJava(step.batch().rows()));
        }
      }
    }
    return rows;
  }

  public LogIndex index(StreamDescriptor stream, int partition) {
    return new LogIndex(storage(), stream.log(partition));
  }

  public List<IndexRecord> indexRecords(StreamDescriptor stream, int partition) {
    return index(stream, partition).records(0, LogIndex.UNBOUNDED).toList();
  }

  public Table table(String name) {
    return iceberg.loadTable(TableIdentifier.of(StreamId.DEFAULT_NAMESPACE, name));
  }

  /** One column of an Iceberg table, as Iceberg's own reader gives it. */
  public List<Object> tableColumn(String name, String column) {
    List<Object> values = new ArrayList<>();
    try (CloseableIterable<org.apache.iceberg.data.Record> rows =
        IcebergGenerics.read(table(name)).build()) {
      rows.forEach(row -> values.add(row.getField(column)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return values;
  }

  @Override
  public void close() throws IOException {
    executor.shutdownNow();
    ((Closeable) iceberg).close();
    metadata.close();
    objects.close();
  }
}
