package dev.lakestream.spark;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.spark.internal.catalog.ColumnChanges;
import dev.lakestream.spark.internal.catalog.CreatedTable;
import dev.lakestream.spark.internal.catalog.Ddl;
import dev.lakestream.spark.internal.catalog.NamespaceCatalog;
import dev.lakestream.spark.internal.catalog.StreamTable;
import dev.lakestream.spark.internal.operate.Operations;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/**
 * A warehouse's streams as Spark tables.
 *
 * <pre>
 * spark.sql.catalog.lake=dev.lakestream.spark.LakestreamCatalog
 * spark.sql.catalog.lake.warehouse=/data/lake
 * </pre>
 */
public final class LakestreamCatalog extends NamespaceCatalog
    implements StagingTableCatalog, ProcedureCatalog {

  /** A DEFAULT gets through only to be refused here: Spark's own error blames the catalog. */
  @Override
  public Set<TableCatalogCapability> capabilities() {
    return Set.of(
        TableCatalogCapability.SUPPORT_COLUMN_DEFAULT_VALUE,
        TableCatalogCapability.SUPPORT_TABLE_CONSTRAINT);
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
    Optional<Table> system = Operations.findSystemTable(config(), table);
    return system.isPresent() ? system.get() : new StreamTable(config(), existing(table));
  }

  @Override
  public Table loadTable(Identifier table, String version) {
    throw INVALID.error(
        "Cannot read stream %s AS OF a version: each partition has offsets of its own. Use TIMESTAMP AS OF, or the read option 'endingOffsets'.",
        table);
  }

  @Override
  public Table loadTable(Identifier table, long timestampMicros) throws NoSuchTableException {
    return new StreamTable(config(), existing(table), Math.floorDiv(timestampMicros, 1000));
  }

  @Override
  public Table createTable(Identifier table, TableInfo definition)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return create(table, definition);
  }

  private StreamTable create(Identifier table, TableInfo definition)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    StreamId id = new StreamId(existing(table.namespace()), table.name());
    try {
      return new StreamTable(
          config(), ask(warehouse -> warehouse.streams().create(id, Ddl.toSpec(id, definition))));
    } catch (LakestreamException e) {
      // The name may also be held by an Iceberg table, which IF NOT EXISTS must not pass over.
      if (e.kind() == LakestreamException.Kind.ALREADY_EXISTS && tableExists(table)) {
        throw new TableAlreadyExistsException(table);
      }
      throw e;
    }
  }

  @Override
  public StagedTable stageCreate(Identifier table, TableInfo definition)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return new CreatedTable(create(table, definition));
  }

  // Were it not refused here, Spark would drop the stream and create another.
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
    Operations.refuseSystemTable(config(), table);
    StreamDescriptor stream = existing(table);
    StreamId id = stream.id();
    return new StreamTable(
        config(),
        ask(
            warehouse ->
                warehouse
                    .streams()
                    .alter(
                        id,
                        columns -> ColumnChanges.apply(stream, columns, changes),
                        before -> Ddl.apply(id, before, changes))));
  }

  @Override
  public boolean dropTable(Identifier table) {
    Operations.refuseSystemTable(config(), table);
    Optional<StreamDescriptor> stream = find(table);
    stream.ifPresent(found -> change(warehouse -> warehouse.streams().drop(found.id())));
    return stream.isPresent();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    Operations.refuseSystemTable(config(), from);
    throw INVALID.error(
        "Cannot rename stream %s: its readers and writers know it by its name. Create another stream, or a view.",
        from);
  }

  @Override
  public UnboundProcedure loadProcedure(Identifier procedure) {
    return Operations.loadProcedure(config(), procedure);
  }

  @Override
  public Identifier[] listProcedures(String[] namespace) {
    return Operations.listProcedures(namespace);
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
