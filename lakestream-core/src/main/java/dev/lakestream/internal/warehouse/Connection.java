package dev.lakestream.internal.warehouse;

import dev.lakestream.internal.iceberg.IcebergCatalogs;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.store.local.SqliteMetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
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
  private final Storage storage;
  private @Nullable Catalog icebergCatalog;
  private int users;

  private Connection(WarehouseConfig config) {
    this.config = config;
    InstantSource clock = InstantSource.system();
    this.storage =
        new Storage(
            new LocalObjectStore(config.folder()),
            new SqliteMetadataStore(config.metadataFile(), clock),
            clock,
            UUID::randomUUID,
            newExecutor(),
            Thread::sleep);
  }

  static Connection acquire(WarehouseConfig config) {
    synchronized (OPEN) {
      Connection connection = OPEN.computeIfAbsent(config, Connection::new);
      connection.users++;
      return connection;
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

  Storage storage() {
    return storage;
  }

  /** Opened on first use: readers and writers never need it. */
  synchronized Catalog icebergCatalog() {
    if (icebergCatalog == null) {
      icebergCatalog = IcebergCatalogs.open(storage, config.icebergProperties());
    }
    return icebergCatalog;
  }

  private synchronized void close() {
    storage.executor().shutdownNow();
    try {
      // An engine may discard our class loader next, so no task should still be running.
      storage.executor().awaitTermination(10, TimeUnit.SECONDS);
      if (icebergCatalog instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      LOG.warn("Cannot close the Iceberg catalog of warehouse {}", config, e);
    } finally {
      storage.metadata().close();
      storage.objects().close();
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
