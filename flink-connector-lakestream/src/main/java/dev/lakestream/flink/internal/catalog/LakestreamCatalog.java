package dev.lakestream.flink.internal.catalog;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.operate.Procedures;
import dev.lakestream.internal.operate.SystemTableRef;
import dev.lakestream.internal.operate.SystemTables;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/** A warehouse's namespaces as databases, and its streams as tables. */
final class LakestreamCatalog extends TablesOnlyCatalog {
  /** The namespace property that holds a database's comment, as it does for Spark. */
  private static final String COMMENT = "comment";

  private final WarehouseConfig config;
  private final ClassLoader formats;
  private @Nullable Warehouse warehouse;

  LakestreamCatalog(
      String name, String defaultDatabase, WarehouseConfig config, ClassLoader formats) {
    super(name, defaultDatabase);
    this.config = config;
    this.formats = formats;
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new CatalogTableFactory(config, this::findSystemTable));
  }

  @Override
  public void open() {
    if (!databaseExists(getDefaultDatabase())) {
      close();
      throw LakestreamException.Kind.NOT_FOUND.error(
          "Warehouse %s has no database %s, which option 'default-database' names. Leave the option out, and create the database first.",
          config, getDefaultDatabase());
    }
  }

  @Override
  public synchronized void close() {
    if (warehouse != null) {
      warehouse.close();
      warehouse = null;
    }
  }

  private synchronized Warehouse warehouse() {
    if (warehouse == null) {
      warehouse = Warehouse.open(config);
    }
    return warehouse;
  }

  @Override
  public List<String> listDatabases() {
    return warehouse().namespaces().list();
  }

  @Override
  public boolean databaseExists(String name) {
    return warehouse().namespaces().exists(name);
  }

  @Override
  public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
    requireDatabase(name);
    Map<String, String> properties = new HashMap<>(warehouse().namespaces().properties(name));
    String comment = properties.remove(COMMENT);
    return new CatalogDatabaseImpl(properties, comment);
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists)
      throws DatabaseAlreadyExistException {
    try {
      warehouse().namespaces().create(name, propertiesOf(database));
    } catch (LakestreamException e) {
      if (e.kind() != LakestreamException.Kind.ALREADY_EXISTS) {
        throw e;
      } else if (!ignoreIfExists) {
        throw new DatabaseAlreadyExistException(getName(), name, e);
      }
    }
  }

  @Override
  public void alterDatabase(String name, CatalogDatabase database, boolean ignoreIfMissing)
      throws DatabaseNotExistException {
    if (databaseExists(name)) {
      warehouse().namespaces().updateProperties(name, old -> propertiesOf(database));
    } else if (!ignoreIfMissing) {
      throw new DatabaseNotExistException(getName(), name);
    }
  }

  @Override
  public void dropDatabase(String name, boolean ignoreIfMissing, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    if (ignoreIfMissing && !databaseExists(name)) {
      return;
    }
    List<String> tables = listTables(name);
    // The default namespace cannot be dropped, and must not lose its streams on the way to that
    // error.
    if (!name.equals(StreamId.DEFAULT_NAMESPACE)) {
      if (!cascade && !tables.isEmpty()) {
        throw new DatabaseNotEmptyException(getName(), name);
      }
      tables.forEach(table -> warehouse().streams().drop(new StreamId(name, table)));
    }
    warehouse().namespaces().drop(name);
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return warehouse().streams().list(database).stream().map(stream -> stream.id().name()).toList();
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return find(path).isPresent() || findSystemTable(path).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return find(path)
        .map(TableDefinitions::toTable)
        .or(() -> findSystemTable(path).map(found -> SystemTableSource.describe(found.table())))
        .orElseThrow(() -> new TableNotExistException(getName(), path));
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    ResolvedCatalogTable resolved = resolved(path, table);
    requireDatabase(path.getDatabaseName());
    StreamId id = idOf(path);
    try {
      warehouse().streams().create(id, TableDefinitions.toSpec(id, resolved, formats));
    } catch (LakestreamException e) {
      // The name may instead be taken by an Iceberg table that is no stream.
      if (e.kind() != LakestreamException.Kind.ALREADY_EXISTS || !tableExists(path)) {
        throw e;
      } else if (!ignoreIfExists) {
        throw new TableAlreadyExistException(getName(), path, explainTaken(id, e));
      }
    }
  }

  @Override
  public void dropTable(ObjectPath path, boolean ignoreIfMissing) throws TableNotExistException {
    if (isPresent(path, ignoreIfMissing)) {
      warehouse().streams().drop(idOf(path));
    }
  }

  @Override
  public void alterTable(
      ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ignoreIfMissing)
      throws TableNotExistException {
    if (isPresent(path, ignoreIfMissing)) {
      TableAlteration alteration = alterationOf(path, table);
      warehouse()
          .streams()
          .alter(
              idOf(path),
              columns -> alteration.apply(columns, changes),
              current -> alteration.apply(current, changes));
    }
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfMissing)
      throws TableNotExistException {
    if (isPresent(path, ignoreIfMissing)) {
      warehouse().streams().alter(idOf(path), alterationOf(path, table)::replace);
    }
  }

  @Override
  public void renameTable(ObjectPath path, String newName, boolean ignoreIfMissing) {
    throw INVALID.error(
        "Cannot rename stream %s: running jobs and its Iceberg table know it by that name. Copy it with CREATE TABLE AS, then drop it.",
        path);
  }

  @Override
  public List<String> listProcedures(String database) throws DatabaseNotExistException {
    List<String> names = Procedures.list(database).stream().map(found -> found.name()).toList();
    if (names.isEmpty()) {
      requireDatabase(database);
    }
    return names;
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    return Procedures.find(path.getDatabaseName(), path.getObjectName())
        .map(found -> CatalogProcedure.of(found, warehouse()))
        .orElseThrow(() -> new ProcedureNotExistException(getName(), path));
  }

  private TableAlteration alterationOf(ObjectPath path, CatalogBaseTable table) {
    return new TableAlteration(
        warehouse().streams().load(idOf(path)), resolved(path, table), formats);
  }

  private static ResolvedCatalogTable resolved(ObjectPath path, CatalogBaseTable table) {
    if (table instanceof ResolvedCatalogTable resolved) {
      return resolved;
    } else if (table instanceof CatalogTable) {
      throw INVALID.error(
          "Cannot store %s with its schema unresolved. Pass a ResolvedCatalogTable.", path);
    }
    throw INVALID.error(
        "Cannot store %s, a view or materialized table: a lakestream catalog holds only streams. Write CREATE TEMPORARY VIEW instead.",
        path);
  }

  /** Flink creates the table before it runs the query, and leaves it if the query fails. */
  private LakestreamException explainTaken(StreamId id, LakestreamException taken) {
    StreamDescriptor stream = warehouse().streams().load(id);
    return Offsets.latest(warehouse().storage(), stream).stream().anyMatch(end -> end > 0)
        ? taken
        : taken
            .kind()
            .error(
                "Stream %s already exists, and is empty, as a CREATE TABLE AS that failed leaves it. Fill it with INSERT INTO, or drop it.",
                id);
  }

  /** Whether there is a stream to change. */
  private boolean isPresent(ObjectPath path, boolean ignoreIfMissing)
      throws TableNotExistException {
    Optional<SystemTableRef> system = findSystemTable(path);
    if (system.isPresent()) {
      throw system.get().readOnly();
    }
    boolean present = tableExists(path);
    if (!present && !ignoreIfMissing) {
      throw new TableNotExistException(getName(), path);
    }
    return present;
  }

  private Optional<StreamDescriptor> find(ObjectPath path) {
    StreamId id;
    try {
      id = idOf(path);
    } catch (LakestreamException notAName) {
      // The planner looks up any identifier, such as that of a temporary view.
      return Optional.empty();
    }
    return warehouse().streams().find(id);
  }

  private Optional<SystemTableRef> findSystemTable(ObjectPath path) {
    return SystemTables.find(warehouse().streams(), path.getDatabaseName(), path.getObjectName());
  }

  private void requireDatabase(String name) throws DatabaseNotExistException {
    if (!databaseExists(name)) {
      throw new DatabaseNotExistException(getName(), name);
    }
  }

  private static StreamId idOf(ObjectPath path) {
    return new StreamId(path.getDatabaseName(), path.getObjectName());
  }

  private static Map<String, String> propertiesOf(CatalogDatabase database) {
    Map<String, String> properties = new HashMap<>(database.getProperties());
    String comment = database.getComment();
    if (comment != null && !comment.isEmpty()) {
      properties.put(COMMENT, comment);
    }
    return properties;
  }
}
