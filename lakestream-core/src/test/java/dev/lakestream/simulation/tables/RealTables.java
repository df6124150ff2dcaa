package dev.lakestream.simulation.tables;

import dev.lakestream.internal.delta.DeltaTables;
import dev.lakestream.internal.iceberg.IcebergTables;
import dev.lakestream.internal.iceberg.ObjectStoreFileIo;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.simulation.stores.Link;
import dev.lakestream.simulation.stores.Network;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;

/** Iceberg and Delta themselves. The catalog is a map of pointers, swapped by compare-and-set. */
public final class RealTables implements TableStore {
  private final Map<TableIdentifier, String> pointers = new ConcurrentHashMap<>();

  @Override
  public Tables open(Storage storage, Link link) {
    Catalog catalog = new PointerCatalog(new ObjectStoreFileIo(storage.objects()), link);
    return new Tables(
        storage, List.of(new IcebergTables(storage, () -> catalog), new DeltaTables(storage)));
  }

  private static Network.Call call(String verb, TableIdentifier table) {
    return new Network.Call("tables", verb + " table", table.toString());
  }

  private final class PointerCatalog extends BaseMetastoreCatalog {
    private final FileIO io;
    private final Link link;

    PointerCatalog(FileIO io, Link link) {
      this.io = io;
      this.link = link;
    }

    /** Iceberg waits on the real clock. */
    @Override
    protected Map<String, String> properties() {
      return Map.of(
          "table-default." + TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "1",
          "table-default." + TableProperties.COMMIT_MAX_RETRY_WAIT_MS, "2");
    }

    @Override
    protected TableOperations newTableOps(TableIdentifier table) {
      return new Operations(table);
    }

    @Override
    public boolean dropTable(TableIdentifier table, boolean purge) {
      return link.write(call("drop", table), () -> pointers.remove(table)) != null;
    }

    @Override
    protected String defaultWarehouseLocation(TableIdentifier table) {
      throw new UnsupportedOperationException();
    }

    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
      throw new UnsupportedOperationException();
    }

    private final class Operations extends BaseMetastoreTableOperations {
      private final TableIdentifier table;

      Operations(TableIdentifier table) {
        this.table = table;
      }

      @Override
      protected void doRefresh() {
        String location = link.read(call("load", table), () -> pointers.get(table));
        if (location == null && currentMetadataLocation() != null) {
          throw new NoSuchTableException("%s was dropped", table);
        } else if (location == null) {
          disableRefresh();
        } else {
          refreshFromMetadataLocation(location, 0);
        }
      }

      @Override
      protected void doCommit(TableMetadata base, TableMetadata metadata) {
        String location = writeNewMetadataIfRequired(base == null, metadata);
        boolean swapped =
            link.write(
                call("commit", table),
                () ->
                    base == null
                        ? pointers.putIfAbsent(table, location) == null
                        : pointers.replace(table, base.metadataFileLocation(), location));
        if (!swapped) {
          throw new CommitFailedException("Another commit to %s came first", table);
        }
      }

      @Override
      protected String tableName() {
        return table.toString();
      }

      @Override
      public FileIO io() {
        return io;
      }
    }
  }
}
