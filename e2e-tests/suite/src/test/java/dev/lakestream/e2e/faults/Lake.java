package dev.lakestream.e2e.faults;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.iceberg.ObjectStoreFileIo;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.table.TableRole;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A warehouse, as the run looks at it. */
final class Lake implements AutoCloseable {
  static final int PARTITIONS = 2;

  final Map<String, String> options;
  final StreamCatalog streams;

  private final Warehouse warehouse;

  /** Null until a local warehouse's is needed, since its first stream creates it. */
  private Catalog tables;

  /** A warehouse in a folder. */
  Lake(String folder) {
    this(Map.of("warehouse", folder), null);
  }

  Lake(Map<String, String> options, Catalog tables) {
    this.options = options;
    this.tables = tables;
    streams = Lakestream.open(options);
    warehouse = Warehouse.open(WarehouseConfig.of(options));
  }

  void create(StreamId stream) {
    streams.createStream(
        stream,
        "id BIGINT, note STRING",
        Map.of(
            "partitions", Integer.toString(PARTITIONS),
            "table.formats", "iceberg,delta",
            "table.freshness", "4 s",
            "table.snapshot-retention", "1 min"));
  }

  synchronized Table icebergTable(StreamId stream) {
    if (tables == null) {
      tables = openLocalCatalog();
    }
    return tables.loadTable(TableIdentifier.parse(stream.toString()));
  }

  /** Whether the tables of all formats have all that is compacted. */
  boolean tablesFollowJournal(StreamId id) {
    StreamDescriptor stream = warehouse.streams().load(id);
    JournalEntry last = new Journal(warehouse.storage(), stream.ref()).fetchLast();
    return warehouse.tables().enabled(stream).stream()
        .allMatch(
            format ->
                Stream.of(TableRole.values())
                    .allMatch(
                        role ->
                            format.openOrCreate(stream, role).position() >= role.lastChange(last)));
  }

  void compact(StreamId stream) {
    warehouse.materializer().compactAll(warehouse.streams().load(stream));
  }

  String deltaTable(StreamId stream) {
    return options.get("warehouse") + "/" + warehouse.streams().load(stream).folder();
  }

  /** As delta-rs takes them. */
  Map<String, String> deltaOptions() {
    return isLocal()
        ? Map.of()
        : Map.of(
            "aws_endpoint_url", options.get("s3.endpoint"),
            "aws_access_key_id", options.get("s3.access-key-id"),
            "aws_secret_access_key", options.get("s3.secret-access-key"),
            "aws_region", options.get("client.region"),
            "allow_http", "true");
  }

  /** As PyIceberg takes them. */
  Map<String, String> pyIcebergOptions() {
    return isLocal()
        ? Map.of("type", "sql", "uri", "sqlite:///" + localCatalogFile())
        : Map.of(
            "type", "rest",
            "uri", options.get("iceberg.uri"),
            "s3.endpoint", options.get("s3.endpoint"),
            "s3.access-key-id", options.get("s3.access-key-id"),
            "s3.secret-access-key", options.get("s3.secret-access-key"),
            "s3.region", options.get("client.region"));
  }

  /** The options as {@code KEY=VALUE}, each after those words. */
  List<String> arguments(String... beforeEach) {
    List<String> arguments = new ArrayList<>();
    options.forEach(
        (key, value) -> {
          arguments.addAll(List.of(beforeEach));
          arguments.add(key + "=" + value);
        });
    return arguments;
  }

  @Override
  public void close() {
    if (isLocal() && tables != null) {
      ((JdbcCatalog) tables).close();
    }
    try (warehouse) {
      streams.close();
    }
  }

  private boolean isLocal() {
    return !options.containsKey("metadata");
  }

  private String localCatalogFile() {
    return options.get("warehouse") + "/iceberg.db";
  }

  private Catalog openLocalCatalog() {
    var files = new ObjectStoreFileIo(warehouse.storage().objects());
    JdbcCatalog catalog = new JdbcCatalog(unused -> files, null, false);
    catalog.initialize(
        "lakestream",
        Map.of(
            "uri",
            "jdbc:sqlite:" + localCatalogFile(),
            "warehouse",
            options.get("warehouse"),
            "jdbc.schema-version",
            "V1"));
    return catalog;
  }
}
