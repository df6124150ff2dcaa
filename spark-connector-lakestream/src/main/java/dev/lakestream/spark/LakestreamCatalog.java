package dev.lakestream.spark;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.spark.internal.catalog.Ddl;
import dev.lakestream.spark.internal.catalog.StreamTable;
import dev.lakestream.spark.internal.scan.ReadOptions;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A warehouse's streams as Spark tables.
 *
 * <pre>
 * spark.sql.catalog.lake=dev.lakestream.spark.LakestreamCatalog
 * spark.sql.catalog.lake.warehouse=/data/lake
 * </pre>
 */
@SuppressWarnings("NullAway.Init") // Spark calls initialize before anything else.
public final class LakestreamCatalog implements StagingTableCatalog, SupportsNamespaces {

  private String name;
  private WarehouseConfig config;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.config =
        WarehouseConfig.of(ReadOptions.respell(options.asCaseSensitiveMap(), WarehouseConfig.KEYS));
    // So that a wrong address or credential fails here.
    Warehouse.openLingering(config).close();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {StreamId.DEFAULT_NAMESPACE};
  }

  /** Lets a DEFAULT through to be refused here: Spark's own error blames the catalog's name. */
  @Override
  public Set<TableCatalogCapability> capabilities() {
    return Set.of(TableCatalogCapability.SUPPORT_COLUMN_DEFAULT_VALUE);
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    String found = existing(namespace);
    return ask(warehouse -> warehouse.streams().list(found)).stream()
        .map(stream -> Identifier.of(namespace, stream.id().name()))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return new StreamTable(config, existing(table));
  }

  @Override
  public Table loadTable(Identifier table, String version) {
    throw INVALID.error(
        "Cannot read stream %s AS OF a version: each partition has offsets of its own. Use TIMESTAMP AS OF, or the read option 'endingOffsets'.",
        table);
  }

  @Override
  public Table loadTable(Identifier table, long timestampMicros) throws NoSuchTableException {
    return new StreamTable(config, existing(table), Math.floorDiv(timestampMicros, 1000));
  }

  @Override
  public Table createTable(Identifier table, TableInfo definition)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    StreamId id = new StreamId(existing(table.namespace()), table.name());
    try {
      return new StreamTable(
          config, ask(warehouse -> warehouse.streams().create(id, Ddl.toSpec(id, definition))));
    } catch (LakestreamException e) {
      // The name may also be held by an Iceberg table, which IF NOT EXISTS must not pass over.
      if (e.kind() == LakestreamException.Kind.ALREADY_EXISTS && tableExists(table)) {
        throw new TableAlreadyExistsException(table);
      }
      throw e;
    }
  }

  // Spark stages CREATE TABLE AS and REPLACE TABLE. Were they not refused here, it would create or
  // drop the stream first, and only then find that it cannot write.
  @Override
  public StagedTable stageCreate(Identifier table, TableInfo definition) {
    throw INVALID.error(
        "Cannot create stream %s from a query: Spark cannot write to streams. Use a plain CREATE TABLE, and write from Flink or Java.",
        table);
  }

  @Override
  public StagedTable stageReplace(Identifier table, TableInfo definition) {
    throw INVALID.error(
        "Cannot replace stream %s: its records would be lost. Use DROP TABLE, then CREATE TABLE.",
        table);
  }

  @Override
  public StagedTable stageCreateOrReplace(Identifier table, TableInfo definition) {
    return stageReplace(table, definition);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    StreamId id = existing(table).id();
    return new StreamTable(
        config, ask(warehouse -> warehouse.streams().setOptions(id, Ddl.toOptions(id, changes))));
  }

  @Override
  public boolean dropTable(Identifier table) {
    Optional<StreamDescriptor> stream = find(table);
    stream.ifPresent(found -> change(warehouse -> warehouse.streams().drop(found.id())));
    return stream.isPresent();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw INVALID.error(
        "Cannot rename stream %s: its readers and writers know it by its name. Create another stream, or a view.",
        from);
  }

  @Override
  public String[][] listNamespaces() {
    return ask(warehouse -> warehouse.namespaces().list()).stream()
        .map(namespace -> new String[] {namespace})
        .toArray(String[][]::new);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    if (parent.length == 0) {
      return listNamespaces();
    }
    existing(parent);
    return new String[0][];
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return namespace.length == 1 && ask(warehouse -> warehouse.namespaces().exists(namespace[0]));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    String found = existing(namespace);
    return ask(warehouse -> warehouse.namespaces().properties(found));
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (namespace.length != 1) {
      throw INVALID.error(
          "Cannot create namespace %s: namespaces do not nest. Use a name of one part.",
          String.join(".", namespace));
    }
    Ddl.checkClauses("namespace " + namespace[0], properties);
    try {
      change(warehouse -> warehouse.namespaces().create(namespace[0], properties));
    } catch (LakestreamException e) {
      if (e.kind() == LakestreamException.Kind.ALREADY_EXISTS) {
        throw new NamespaceAlreadyExistsException(namespace);
      }
      throw e;
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    String found = existing(namespace);
    change(
        warehouse ->
            warehouse
                .namespaces()
                .updateProperties(found, before -> Ddl.apply(found, before, changes)));
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    String found = existing(namespace);
    // The default namespace cannot be dropped, and a statement that fails must keep its streams.
    if (!found.equals(StreamId.DEFAULT_NAMESPACE)) {
      for (StreamDescriptor stream : ask(warehouse -> warehouse.streams().list(found))) {
        if (!cascade) {
          throw new NonEmptyNamespaceException(namespace);
        }
        change(warehouse -> warehouse.streams().drop(stream.id()));
      }
    }
    change(warehouse -> warehouse.namespaces().drop(found));
    return true;
  }

  /**
   * Spark never closes a catalog, and an Oxia client that stayed open would keep the driver from
   * exiting.
   */
  private <T> T ask(Function<Warehouse, T> question) {
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      return question.apply(warehouse);
    }
  }

  private void change(Consumer<Warehouse> action) {
    try (Warehouse warehouse = Warehouse.openLingering(config)) {
      action.accept(warehouse);
    }
  }

  private String existing(String[] namespace) throws NoSuchNamespaceException {
    if (!namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(
          Stream.concat(Stream.of(name), Arrays.stream(namespace)).toArray(String[]::new));
    }
    return namespace[0];
  }

  private StreamDescriptor existing(Identifier table) throws NoSuchTableException {
    return find(table).orElseThrow(() -> new NoSuchTableException(table));
  }

  private Optional<StreamDescriptor> find(Identifier table) {
    if (table.namespace().length != 1) {
      return Optional.empty();
    }
    StreamId id;
    try {
      id = new StreamId(table.namespace()[0], table.name());
    } catch (LakestreamException notAName) {
      // Spark asks about anything in a table's place, such as json.`/some/file`.
      return Optional.empty();
    }
    return ask(warehouse -> warehouse.streams().find(id));
  }
}
