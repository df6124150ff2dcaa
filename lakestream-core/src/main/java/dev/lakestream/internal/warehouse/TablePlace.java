package dev.lakestream.internal.warehouse;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** An object store and an Iceberg catalog, for tables that are not a stream's own. */
public final class TablePlace implements AutoCloseable {
  private final Storage storage;
  private final Supplier<Catalog> opener;
  private final boolean ownsClients;
  private @Nullable Catalog catalog;

  TablePlace(Storage storage, Supplier<Catalog> opener, boolean ownsClients) {
    this.storage = storage;
    this.opener = opener;
    this.ownsClients = ownsClients;
  }

  /** Another place than the warehouse, with its clock and threads. */
  public static TablePlace open(Warehouse warehouse, WarehouseConfig config) {
    config.createLocalFolder();
    Storage storage = warehouse.storage().withObjects(config.openObjects());
    return new TablePlace(
        storage, () -> IcebergCatalogs.open(storage, config.icebergProperties()), true);
  }

  public Storage storage() {
    return storage;
  }

  /** Opened on first use. */
  public synchronized Catalog catalog() {
    if (catalog == null) {
      catalog = opener.get();
    }
    return catalog;
  }

  @Override
  public synchronized void close() throws IOException {
    if (ownsClients) {
      try (ObjectStore objects = storage.objects()) {
        if (catalog instanceof Closeable client) {
          client.close();
        }
      }
    }
  }
}
