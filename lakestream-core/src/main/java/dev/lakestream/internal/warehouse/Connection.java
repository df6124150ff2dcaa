package dev.lakestream.internal.warehouse;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.module.OptionalModule;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.RecentAnswers;
import dev.lakestream.internal.store.RoutedObjects;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.ledger.BookKeeperLedgers;
import dev.lakestream.internal.store.ledger.BookKeeperOptions;
import dev.lakestream.internal.store.ledger.Ledgers;
import dev.lakestream.internal.ursa.AttachedMetadata;
import dev.lakestream.internal.ursa.AttachedObjects;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The clients and threads of one warehouse, shared by all its users in a JVM and closed with the
 * last.
 */
final class Connection {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int THREADS = 32;
  private static final Map<WarehouseConfig, Connection> OPEN = new HashMap<>();

  private final WarehouseConfig config;
  private final boolean setsUp;
  private final InstantSource clock;
  private final ScheduledExecutorService executor = newExecutor();
  private final Deque<AutoCloseable> clients = new ArrayDeque<>();
  private Warehouse.@Nullable Parts parts;
  private @Nullable Catalog icebergCatalog;
  // Guarded by OPEN.
  private int users;

  private Connection(WarehouseConfig config, boolean setsUp, InstantSource clock) {
    this.config = config;
    this.setsUp = setsUp;
    this.clock = clock;
  }

  /** Works on a connection of its own, which creates no store, marker or catalog. */
  static <T> T withoutSettingUp(WarehouseConfig config, Function<Warehouse.Parts, T> work) {
    config.checkMetadataExists();
    Connection connection = new Connection(config, false, InstantSource.system());
    try {
      return work.apply(connection.parts());
    } finally {
      connection.close();
    }
  }

  /** One that is open already keeps its own clock. */
  static Connection acquire(WarehouseConfig config, InstantSource clock) {
    Connection connection;
    synchronized (OPEN) {
      connection = OPEN.computeIfAbsent(config, key -> new Connection(key, true, clock));
      connection.users++;
    }
    try {
      // Outside the lock, so that a store which does not answer holds up no other warehouse.
      connection.parts();
      return connection;
    } catch (RuntimeException | Error e) {
      connection.release();
      throw e;
    }
  }

  void release() {
    synchronized (OPEN) {
      if (--users > 0) {
        return;
      }
      OPEN.remove(config);
    }
    close();
  }

  synchronized Warehouse.Parts parts() {
    if (parts == null) {
      parts = connect();
    }
    return parts;
  }

  private Warehouse.Parts connect() {
    if (config.hasRemoteMetadata()) {
      ClosingClasses.load();
    }
    ObjectStore objects = keep(config.openObjects());
    MetadataStore metadata = keep(config.openMetadata());
    if (!config.isAttached()) {
      Ledgers ledgers = keep(openLedgers());
      ObjectStore wal = config.openWal().map(this::keep).orElse(null);
      Storage storage = storage(new RoutedObjects(objects, wal, ledgers), metadata, ledgers);
      return setsUp
          ? Warehouse.Parts.owned(storage, this::icebergCatalog)
          : Warehouse.Parts.ownedAsItIs(storage, this::icebergCatalog);
    }
    ObjectStore compacted = config.openUrsaCompacted().map(this::keep).orElse(null);
    return Warehouse.Parts.attached(
        storage(
            new AttachedObjects(objects, compacted), new AttachedMetadata(metadata), Ledgers.NONE),
        config.openUrsaCatalog().map(this::keep).orElse(metadata),
        config.ursaTimeZone());
  }

  private Ledgers openLedgers() {
    BookKeeperOptions options = BookKeeperOptions.of(config.bookKeeperOptions()).orElse(null);
    if (options == null) {
      return Ledgers.NONE;
    }
    OptionalModule.BOOKKEEPER.require("option 'bookkeeper.uri'");
    return BookKeeperLedgers.open(options, clock, Thread::sleep);
  }

  private Storage storage(ObjectStore objects, MetadataStore metadata, Ledgers ledgers) {
    return new Storage(
        objects,
        metadata,
        clock,
        UUID::randomUUID,
        executor,
        Thread::sleep,
        config.openRegistry(),
        ledgers,
        new RecentAnswers());
  }

  /** Opened on first use: readers and writers never need it. */
  private synchronized Catalog icebergCatalog() {
    if (icebergCatalog == null) {
      icebergCatalog =
          setsUp
              ? IcebergCatalogs.open(parts().storage(), config.icebergProperties())
              : IcebergCatalogs.openToRead(parts().storage(), config.icebergProperties());
      if (icebergCatalog instanceof AutoCloseable client) {
        keep(client);
      }
    }
    return icebergCatalog;
  }

  private <T extends AutoCloseable> T keep(T client) {
    clients.push(client);
    return client;
  }

  private synchronized void close() {
    // A cancelled task closes its warehouse with its interrupt flag set.
    boolean interrupted = Thread.interrupted();
    executor.shutdownNow();
    // An engine may discard our class loader next, so no task should still be running.
    clients.push(() -> executor.awaitTermination(10, TimeUnit.SECONDS));
    for (AutoCloseable client : clients) {
      try {
        client.close();
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (Exception | LinkageError e) {
        LOG.warn("Cannot close a client of warehouse {}", config, e);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static ScheduledExecutorService newExecutor() {
    AtomicInteger count = new AtomicInteger();
    ScheduledThreadPoolExecutor executor =
        new ScheduledThreadPoolExecutor(
            THREADS,
            task -> {
              Thread thread = new Thread(task, "lakestream-io-" + count.incrementAndGet());
              thread.setDaemon(true);
              // Not the starter's: that may be one job's class loader, and the thread may outlive
              // it.
              thread.setContextClassLoader(Connection.class.getClassLoader());
              return thread;
            });
    executor.setRemoveOnCancelPolicy(true);
    executor.setKeepAliveTime(1, TimeUnit.MINUTES);
    executor.allowCoreThreadTimeOut(true);
    return executor;
  }
}
