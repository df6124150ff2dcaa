package dev.lakestream.internal.iceberg;

import static dev.lakestream.api.LakestreamException.Kind.ALREADY_EXISTS;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.iceberg.ObjectStoreFileIo.OutsideWarehouseException;
import dev.lakestream.internal.log.Fences;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.StoredJson;
import dev.lakestream.internal.table.LakeTable;
import dev.lakestream.internal.table.TableContents;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.table.TableRole;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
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
public final class IcebergTables implements TableFormat {
  static final String INCARNATION = "lakestream.incarnation";

  private static final String STREAM = "lakestream.stream";
  private static final String SCHEMA_VERSION = "lakestream.schema-version";

  private final Storage storage;
  private final Supplier<Catalog> catalog;

  public IcebergTables(Storage storage, Supplier<Catalog> catalog) {
    this.storage = storage;
    this.catalog = catalog;
  }

  @Override
  public StreamOptions.TableKind kind() {
    return StreamOptions.TableKind.ICEBERG;
  }

  @Override
  public void checkAvailable(StreamDescriptor stream) {
    for (TableRole role : TableRole.values()) {
      CatalogFailures.translating("look up", identifier(stream, role), () -> find(stream, role))
          .ifPresent(table -> checkOurs(stream, role, table));
    }
  }

  @Override
  public void drop(StreamDescriptor stream) {
    for (TableRole role : TableRole.values()) {
      // A stream that never had a table needs no catalog. One that had has left metadata files.
      if (isEnabled(stream) || !storage.objects().list(metadataFolder(stream, role)).isEmpty()) {
        TableIdentifier identifier = identifier(stream, role);
        CatalogFailures.translating(
            "drop",
            identifier,
            () -> hasTable(stream, role) && catalog.get().dropTable(identifier, false));
      }
    }
  }

  @Override
  public LakeTable openOrCreate(StreamDescriptor stream, TableRole role) {
    Supplier<Table> setUp =
        () -> {
          Table table =
              find(stream, role)
                  .filter(found -> belongsTo(stream, found))
                  .orElseGet(() -> replace(stream, role));
          installSchema(table, IcebergSchemas.of(role.columns(stream)), stream.schema().version());
          return table;
        };
    TableIdentifier identifier = identifier(stream, role);
    return new IcebergTable(
        storage,
        identifier,
        storage.retrying(() -> CatalogFailures.translating("set up", identifier, setUp)));
  }

  @Override
  public Optional<TableContents> inspect(StreamDescriptor stream, TableRole role) {
    TableIdentifier identifier = identifier(stream, role);
    String folder = storage.objects().uri(metadataFolder(stream, role));
    Supplier<Optional<TableContents>> read =
        () -> {
          Optional<Table> found = IcebergContents.load(folder, () -> find(stream, role));
          found.ifPresent(table -> checkOurs(stream, role, table));
          return found
              .filter(table -> belongsTo(stream, table))
              .map(table -> IcebergContents.read(storage, identifier, table));
        };
    return CatalogFailures.translating("read", identifier, read);
  }

  @Override
  public void dropDamaged(StreamDescriptor stream, TableRole role) {
    TableIdentifier identifier = identifier(stream, role);
    CatalogFailures.translating(
        "drop", identifier, () -> catalog.get().dropTable(identifier, false));
  }

  /** The Delta table shares the folder, and its VACUUM spares only names with an underscore. */
  public static String metadataFolder(StreamDescriptor stream, TableRole role) {
    return role.folder(stream) + "/_iceberg";
  }

  private static TableIdentifier identifier(StreamDescriptor stream, TableRole role) {
    return TableIdentifier.of(stream.id().namespace(), role.tableName(stream.id()));
  }

  private boolean hasTable(StreamDescriptor stream, TableRole role) {
    try {
      return belongsTo(stream, load(stream, role));
    } catch (StillbornTableException e) {
      return true;
    } catch (NoSuchTableException | OutsideWarehouseException e) {
      return false;
    }
  }

  private boolean isStillborn(StreamDescriptor stream, TableRole role) {
    try {
      load(stream, role);
      return false;
    } catch (NoSuchTableException e) {
      return e instanceof StillbornTableException;
    }
  }

  private Table replace(StreamDescriptor stream, TableRole role) {
    TableIdentifier identifier = identifier(stream, role);
    Optional<Table> leftOver = find(stream, role);
    // A job that has not heard of a drop must not bring the table back, nor take its successor's.
    Fences.check(storage, stream.log(0));
    if (leftOver.isPresent()) {
      if (belongsTo(stream, leftOver.get())) {
        return leftOver.get();
      }
      checkOurs(stream, role, leftOver.get());
      catalog.get().dropTable(identifier, false);
    } else if (isStillborn(stream, role)) {
      catalog.get().dropTable(identifier, false);
    }
    createNamespace(identifier.namespace());
    // Creation renumbers fields. The stream columns get the ids they have anyway; the rest follow.
    return catalog
        .get()
        .buildTable(identifier, IcebergSchemas.of(StreamColumns.ALL))
        .withLocation(storage.objects().uri(role.folder(stream)))
        .withProperty(
            TableProperties.WRITE_METADATA_LOCATION,
            storage.objects().uri(metadataFolder(stream, role)))
        .withProperty(INCARNATION, stream.incarnation())
        .withProperty(STREAM, stream.id().toString())
        .withProperty(TableFormat.VERSION_PROPERTY, Integer.toString(StoredJson.FORMAT_VERSION))
        .withProperty(TableProperties.FORMAT_VERSION, "2")
        // The files are the stream's too, so nobody else's clean-up may delete them.
        .withProperty(TableProperties.GC_ENABLED, "false")
        .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
        // Iceberg's defaults keep a hundred of each, which outweighs a slow stream's data.
        .withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "2")
        .withProperty(TableProperties.MANIFEST_MIN_MERGE_COUNT, "8")
        .create();
  }

  private void createNamespace(Namespace namespace) {
    if (catalog.get() instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      namespaces.createNamespace(namespace);
    }
  }

  /** A job that has not heard of the newest version must not put an older one back. */
  private static void installSchema(Table table, Schema schema, int version) {
    if (!table.schema().sameSchema(schema)
        && version >= Integer.parseInt(table.properties().getOrDefault(SCHEMA_VERSION, "0"))) {
      TableOperations operations = ((HasTableOperations) table).operations();
      TableMetadata base = operations.current();
      int lastId = Math.max(base.lastColumnId(), schema.highestFieldId());
      operations.commit(
          base,
          TableMetadata.buildFrom(base)
              .setCurrentSchema(schema, lastId)
              .setProperties(Map.of(SCHEMA_VERSION, Integer.toString(version)))
              .build());
      table.refresh();
    }
  }

  private Optional<Table> find(StreamDescriptor stream, TableRole role) {
    try {
      return Optional.of(load(stream, role));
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

  private Table load(StreamDescriptor stream, TableRole role) {
    Table table =
        StillbornTableException.load(
            storage.objects().uri("tables"),
            () -> catalog.get().loadTable(identifier(stream, role)));
    TableFormat.checkVersion(table.properties(), "the Iceberg table " + identifier(stream, role));
    return table;
  }

  private static boolean belongsTo(StreamDescriptor stream, Table table) {
    return stream.incarnation().equals(table.properties().get(INCARNATION));
  }

  private void checkOurs(StreamDescriptor stream, TableRole role, Table table) {
    // A catalog that ignores letter case may answer with the table of another stream.
    if (!stream.id().toString().equals(table.properties().get(STREAM))
        || !table.location().startsWith(storage.objects().uri("tables") + "/")) {
      throw anotherTable(stream, role, "");
    }
  }

  private static LakestreamException anotherTable(
      StreamDescriptor stream, TableRole role, String more) {
    return ALREADY_EXISTS.error(
        "Cannot give stream %s its Iceberg table: the catalog has another table named %s. Rename that table or the stream, or set 'table.formats' to 'none'.%s",
        stream.id(), identifier(stream, role), more);
  }
}
