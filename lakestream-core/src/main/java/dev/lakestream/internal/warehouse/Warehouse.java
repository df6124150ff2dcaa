package dev.lakestream.internal.warehouse;

import dev.lakestream.internal.catalog.Namespaces;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.iceberg.IcebergFollower;
import dev.lakestream.internal.iceberg.IcebergTables;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.write.Transactions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;

/**
 * Where the engines enter the core. Cheap to open while another is open on the same options, and
 * safe from any thread. Close writers and scanners before it.
 */
public final class Warehouse implements AutoCloseable {
  private final Storage storage;
  private final IcebergTables tables;
  private final Streams streams;
  private final Runnable onClose;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** A warehouse on stores that the caller made, as a test of faults does. */
  public Warehouse(Storage storage, Supplier<Catalog> icebergCatalog, Runnable onClose) {
    FormatMarker.checkOrCreate(storage);
    this.storage = storage;
    this.tables = new IcebergTables(storage, icebergCatalog);
    this.streams = new Streams(storage, tables);
    this.onClose = onClose;
  }

  /** Opens the warehouse, setting it up if it is new. */
  public static Warehouse open(WarehouseConfig config) {
    Connection connection = Connection.acquire(config);
    try {
      return new Warehouse(connection.storage(), connection::icebergCatalog, connection::release);
    } catch (RuntimeException e) {
      connection.release();
      throw e;
    }
  }

  public Storage storage() {
    return storage;
  }

  public Namespaces namespaces() {
    return new Namespaces(storage);
  }

  public Streams streams() {
    return streams;
  }

  public Transactions transactions() {
    return new Transactions(storage, streams);
  }

  public Materializer materializer() {
    return new Materializer(
        storage, List.of(new IndexFollower(storage), new IcebergFollower(storage, tables)));
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      onClose.run();
    }
  }
}
