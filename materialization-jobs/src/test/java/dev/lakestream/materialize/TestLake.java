package dev.lakestream.materialize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.operate.SystemTables;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** A warehouse of streams whose records are numbered. */
final class TestLake implements AutoCloseable {
  static final int PARTITIONS = 3;

  final Path folder;
  final StreamCatalog catalog;
  final Warehouse warehouse;
  final Map<String, String> options;
  private final Catalog iceberg;
  private final AtomicLong skippedMillis = new AtomicLong();

  TestLake(Path folder) {
    this(folder, Map.of());
  }

  /** {@code more} may name another place for the warehouse. */
  TestLake(Path folder, Map<String, String> more) {
    this.folder = folder;
    this.options = new HashMap<>(Map.of("warehouse", folder.toString()));
    options.putAll(more);
    this.warehouse = connect(Map.of());
    this.catalog = Lakestream.open(options);
    this.iceberg =
        IcebergCatalogs.open(warehouse.storage(), WarehouseConfig.of(options).icebergProperties());
  }

  /**
   * While it is open, a job with these further options shares its clients and this lake's clock.
   */
  Warehouse connect(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(options);
    all.putAll(more);
    return Warehouse.open(
        WarehouseConfig.of(all), () -> Instant.now().plusMillis(skippedMillis.get()));
  }

  /** Puts the clock forward. It goes on running. */
  void skip(Duration time) {
    skippedMillis.addAndGet(time.toMillis());
  }

  List<String> keys(String folder) {
    return warehouse.storage().objects().list(folder).stream()
        .map(ObjectStore.Listed::key)
        .toList();
  }

  StreamId create(String name, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(more);
    options.put("partitions", Integer.toString(PARTITIONS));
    options.putIfAbsent("table.freshness", "1 s");
    StreamId stream = StreamId.parse(name);
    catalog.createStream(stream, "id BIGINT", options);
    return stream;
  }

  /** Spreads the ids [from, until) over the partitions. */
  void write(StreamId stream, int from, int until) {
    try (StreamWriter writer = catalog.openWriter(stream)) {
      for (int id = from; id < until; id++) {
        var unused =
            writer.write(Message.of(json(id).getBytes(UTF_8)).withPartition(id % PARTITIONS));
      }
    }
  }

  void writeMisfit(StreamId stream) {
    writeValue(stream, "not json");
  }

  void writeValue(StreamId stream, String value) {
    writeValue(stream, value.getBytes(UTF_8));
  }

  void writeValue(StreamId stream, byte[] value) {
    try (StreamWriter writer = catalog.openWriter(stream)) {
      var unused = writer.write(Message.of(value).withPartition(0));
    }
  }

  Table table(String name) {
    return iceberg.loadTable(TableIdentifier.parse(name));
  }

  List<Object> column(String table, String column) throws IOException {
    List<Object> values = new ArrayList<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table(table)).build()) {
      rows.forEach(row -> values.add(row.getField(column)));
    }
    return values;
  }

  int tableRows(StreamId stream) throws IOException {
    return column(stream.toString(), "id").size();
  }

  /** Committed or not. */
  long parquetFiles() throws IOException {
    return parquetPaths().size();
  }

  List<Path> parquetPaths() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).toList();
    } catch (UncheckedIOException renamedMeanwhile) {
      return parquetPaths();
    }
  }

  /** One column of the stream's $materialization table. */
  List<String> status(StreamId stream, String column) {
    SystemTableRef table =
        SystemTables.find(
                warehouse.streams(), stream.namespace(), stream.name() + "$materialization")
            .orElseThrow();
    int index = table.table().columns().stream().map(Column::name).toList().indexOf(column);
    List<String> values = new ArrayList<>();
    table.read(warehouse).forEachRemaining(row -> values.add(String.valueOf(row.get(index))));
    return values;
  }

  Journal journal(StreamId stream) {
    return new Journal(warehouse.storage(), warehouse.streams().load(stream).ref());
  }

  /** Writes the ids [from, until) and compacts them at once, as another job might. */
  void writeAndCompact(StreamId stream, int from, int until) {
    write(stream, from, until);
    warehouse.materializer().compactAll(warehouse.streams().load(stream));
  }

  /** The stream and its table hold the ids [0, count) once each, in the same files. */
  void assertMaterialized(StreamId stream, int count) throws IOException {
    assertThat(column(stream.toString(), "id").stream().map(Long.class::cast).sorted())
        .containsExactlyElementsOf(LongStream.range(0, count).boxed().toList());
    assertReplays(stream, count);
    List<String> tableFiles = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table(stream.toString()).newScan().planFiles()) {
      tasks.forEach(task -> tableFiles.add(task.file().location()));
    }
    assertThat(tableFiles).containsExactlyInAnyOrderElementsOf(indexedFiles(stream));
  }

  void assertReplays(StreamId stream, int count) {
    for (int partition = 0; partition < PARTITIONS; partition++) {
      assertThat(catalog.log(stream, partition).read(0, count + 1))
          .map(record -> new String(record.value(), UTF_8))
          .filteredOn(value -> !value.equals("not json"))
          .containsExactlyElementsOf(
              IntStream.iterate(partition, id -> id < count, id -> id + PARTITIONS)
                  .mapToObj(TestLake::json)
                  .toList());
    }
  }

  List<String> indexedFiles(StreamId stream) {
    return indexedKeys(stream).stream().map(warehouse.storage().objects()::uri).toList();
  }

  List<String> indexedKeys(StreamId stream) {
    return warehouse.streams().load(stream).logs().stream()
        .flatMap(log -> new LogIndex(warehouse.storage(), log).records(0, LogIndex.UNBOUNDED))
        .map(IndexRecord::location)
        .filter(key -> !key.isEmpty())
        .toList();
  }

  /** Compacts into the journal alone, as a job that stopped right after its commit did. */
  void compactWithoutFollowers(StreamId stream) {
    new Materializer(warehouse.storage(), List.of()).compactAll(warehouse.streams().load(stream));
  }

  /** Compacts what the stream holds now, and returns the step that commits it. */
  Runnable compactForLater(StreamId id) {
    StreamDescriptor stream = warehouse.streams().load(id);
    List<CompactedRange> ranges =
        new CompactionPlanner(warehouse.storage())
            .planAll(stream).stream()
                .flatMap(
                    task -> Compactor.run(warehouse.storage(), stream, task, () -> false).stream())
                .toList();
    return () -> warehouse.materializer().commit(stream, ranges);
  }

  private static String json(int id) {
    return "{\"id\":" + id + "}";
  }

  @Override
  public void close() throws IOException {
    ((Closeable) iceberg).close();
    warehouse.close();
    catalog.close();
  }
}
