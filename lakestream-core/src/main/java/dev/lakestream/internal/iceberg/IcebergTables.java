package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamTables;
import dev.lakestream.internal.iceberg.ObjectStoreFileIo.OutsideWarehouseException;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchIcebergTableException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Creates, finds and drops the Iceberg tables of streams. */
public final class IcebergTables implements StreamTables {
  static final String INCARNATION = "lakestream.incarnation";

  private final Storage storage;
  private final Supplier<Catalog> catalog;

  public IcebergTables(Storage storage, Supplier<Catalog> catalog) {
    this.storage = storage;
    this.catalog = catalog;
  }

  /** Whether the stream has Iceberg tables. */
  public static boolean isEnabled(StreamDescriptor stream) {
    return stream.option(StreamOptions.TABLE_FORMATS) == StreamOptions.TableFormats.ICEBERG;
  }

  @Override
  public void checkAvailable(StreamDescriptor stream) {
    if (isEnabled(stream)) {
      for (TableRole role : TableRole.values()) {
        CatalogFailures.translating(
                "look up", role.identifier(stream.id()), () -> find(stream, role))
            .ifPresent(table -> checkOurs(stream, role, table));
      }
    }
  }

  @Override
  public void create(StreamDescriptor stream) {
    if (isEnabled(stream)) {
      Stream.of(TableRole.values()).forEach(role -> loadOrCreate(stream, role));
    }
  }

  @Override
  public void drop(StreamDescriptor stream) {
    for (TableRole role : TableRole.values()) {
      // A stream that never had a table needs no catalog. One that had has left metadata files.
      if (isEnabled(stream)
          || !storage.objects().list(role.folder(stream) + "/metadata").isEmpty()) {
        TableIdentifier identifier = role.identifier(stream.id());
        CatalogFailures.translating(
            "drop",
            identifier,
            () -> hasTable(stream, role) && catalog.get().dropTable(identifier, false));
      }
    }
  }

  /** The stream's table with its current schema. One that is missing is made, empty. */
  Table loadOrCreate(StreamDescriptor stream, TableRole role) {
    Supplier<Table> setUp =
        () -> {
          Table table =
              find(stream, role)
                  .filter(found -> belongsTo(stream, found))
                  .orElseGet(() -> replace(stream, role));
          installSchema(table, role.schema(stream));
          return table;
        };
    return storage.retrying(
        () -> CatalogFailures.translating("set up", role.identifier(stream.id()), setUp));
  }

  private boolean hasTable(StreamDescriptor stream, TableRole role) {
    try {
      return belongsTo(stream, catalog.get().loadTable(role.identifier(stream.id())));
    } catch (NoSuchTableException | OutsideWarehouseException e) {
      return false;
    }
  }

  private Table replace(StreamDescriptor stream, TableRole role) {
    TableIdentifier identifier = role.identifier(stream.id());
    Optional<Table> leftOver = find(stream, role);
    // A job that has not heard of a drop must not bring the table back, nor take its successor's.
    Fences.check(storage, stream.log(0));
    if (leftOver.isPresent()) {
      if (belongsTo(stream, leftOver.get())) {
        return leftOver.get();
      }
      checkOurs(stream, role, leftOver.get());
      catalog.get().dropTable(identifier, false);
    }
    createNamespace(identifier.namespace());
    // Creation renumbers fields. The stream columns get the ids they have anyway; the rest follow.
    return catalog
        .get()
        .buildTable(identifier, IcebergSchemas.of(StreamColumns.ALL))
        .withLocation(storage.objects().uri(role.folder(stream)))
        .withProperty(INCARNATION, stream.incarnation())
        .withProperty(TableProperties.FORMAT_VERSION, "2")
        // The files are the stream's too, so nobody else's clean-up may delete them.
        .withProperty(TableProperties.GC_ENABLED, "false")
        .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
        .create();
  }

  private void createNamespace(Namespace namespace) {
    if (catalog.get() instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      namespaces.createNamespace(namespace);
    }
  }

  private static void installSchema(Table table, Schema schema) {
    if (!table.schema().sameSchema(schema)) {
      TableOperations operations = ((HasTableOperations) table).operations();
      TableMetadata base = operations.current();
      int lastId = Math.max(base.lastColumnId(), schema.highestFieldId());
      operations.commit(
          base, TableMetadata.buildFrom(base).setCurrentSchema(schema, lastId).build());
      table.refresh();
    }
  }

  private Optional<Table> find(StreamDescriptor stream, TableRole role) {
    try {
      return Optional.of(catalog.get().loadTable(role.identifier(stream.id())));
    } catch (OutsideWarehouseException e) {
      throw anotherTable(
          stream,
          role,
          " Its file "
              + e.getMessage()
              + ". If the warehouse was moved, move it back, or remove the table from its catalog so that it is built again.");
    } catch (NoSuchIcebergTableException e) {
      throw anotherTable(stream, role, "");
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  private static boolean belongsTo(StreamDescriptor stream, Table table) {
    return stream.incarnation().equals(table.properties().get(INCARNATION));
  }

  private void checkOurs(StreamDescriptor stream, TableRole role, Table table) {
    if (!table.properties().containsKey(INCARNATION)
        || !table.location().startsWith(storage.objects().uri("tables") + "/")) {
      throw anotherTable(stream, role, "");
    }
  }

  private static LakestreamException anotherTable(
      StreamDescriptor stream, TableRole role, String more) {
    return ALREADY_EXISTS.error(
        "Cannot give stream %s its Iceberg table: the catalog has another table named %s. Rename that table or the stream, or set 'table.formats' to 'none'.%s",
        stream.id(), role.identifier(stream.id()), more);
  }
}
