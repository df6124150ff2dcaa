package dev.lakestream.internal.warehouse;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.catalog.Namespaces;
import dev.lakestream.internal.catalog.OwnedNamespaces;
import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamSelection;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.delta.DeltaTables;
import dev.lakestream.internal.iceberg.IcebergTables;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.JournalFollower;
import dev.lakestream.internal.store.FormatMarker;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableFollower;
import dev.lakestream.internal.table.Tables;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.internal.ursa.Refusals;
import dev.lakestream.internal.ursa.UrsaNamespaces;
import dev.lakestream.internal.ursa.UrsaStreams;
import dev.lakestream.internal.verify.Report;
import dev.lakestream.internal.verify.Verifier;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Where the engines enter the core. Cheap to open while another is open on the same options, and
 * safe from any thread. Close writers and scanners before it.
 */
public final class Warehouse implements AutoCloseable {
  // Short, because Oxia's threads keep a JVM from exiting.
  private static final int LINGER_SECONDS = 5;

  private final Parts parts;
  private final Runnable onClose;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** {@code materializer} is null in an attached warehouse. */
  record Parts(
      Storage storage,
      Namespaces namespaces,
      Streams streams,
      @Nullable Materializer materializer,
      Tables tables,
      Supplier<Catalog> icebergCatalog) {
    static Parts owned(Storage storage, Supplier<Catalog> icebergCatalog) {
      FormatMarker.checkOrCreate(storage);
      return ownedAsItIs(storage, icebergCatalog);
    }

    static Parts ownedAsItIs(Storage storage, Supplier<Catalog> icebergCatalog) {
      Tables tables =
          new Tables(
              storage,
              List.of(new IcebergTables(storage, icebergCatalog), new DeltaTables(storage)));
      List<JournalFollower> followers = new ArrayList<>(List.of(new IndexFollower(storage)));
      tables.formats().forEach(format -> followers.add(new TableFollower(storage, format)));
      return new Parts(
          storage,
          new OwnedNamespaces(storage),
          new OwnedStreams(storage, tables),
          new Materializer(storage, followers),
          tables,
          icebergCatalog);
    }

    Verifier verifier() {
      return materializer == null
          ? Verifier.ofAttached(storage, streams)
          : Verifier.of(storage, tables);
    }

    static Parts attached(Storage storage, MetadataStore catalog, ZoneId timeZone) {
      FormatMarker.refuseOwned(storage);
      return new Parts(
          storage,
          new UrsaNamespaces(catalog),
          new UrsaStreams(storage, catalog, timeZone),
          null,
          new Tables(storage, List.of()),
          () -> {
            throw Refusals.of("keep tables");
          });
    }
  }

  /** An owned warehouse on stores that the caller made, as a test of faults does. */
  public Warehouse(Storage storage, Supplier<Catalog> icebergCatalog, Runnable onClose) {
    this(Parts.owned(storage, icebergCatalog), onClose);
  }

  private Warehouse(Parts parts, Runnable onClose) {
    this.parts = parts;
    this.onClose = onClose;
  }

  /** Opens the warehouse, setting it up if it is new. A wrong address or credential fails here. */
  public static Warehouse open(WarehouseConfig config) {
    return open(config, InstantSource.system());
  }

  /**
   * As {@link #open}, for the first to open it in this JVM: until it is closed, all who open the
   * same options go by that clock. A test can thus let a grace period pass under a running job.
   */
  public static Warehouse open(WarehouseConfig config, InstantSource clock) {
    Connection connection = Connection.acquire(config, clock);
    return new Warehouse(connection.parts(), connection::release);
  }

  /**
   * As {@link #open}, but remote clients stay open for a while after {@link #close}. For an engine
   * whose short tasks would otherwise each connect anew.
   */
  public static Warehouse openLingering(WarehouseConfig config) {
    Warehouse warehouse = open(config);
    Executor later = CompletableFuture.delayedExecutor(LINGER_SECONDS, TimeUnit.SECONDS);
    return config.hasRemoteMetadata()
        ? new Warehouse(warehouse.parts, () -> later.execute(warehouse::close))
        : warehouse;
  }

  /**
   * Checks a warehouse without setting it up, as {@link #open} would, or changing anything else.
   */
  public static Report verify(
      WarehouseConfig config, StreamSelection streams, Verifier.Depth depth) {
    return Connection.withoutSettingUp(config, parts -> parts.verifier().verify(streams, depth));
  }

  public Verifier verifier() {
    return parts.verifier();
  }

  public Storage storage() {
    return parts.storage();
  }

  public Namespaces namespaces() {
    return parts.namespaces();
  }

  public Streams streams() {
    return parts.streams();
  }

  /** An attached warehouse has none. */
  public Tables tables() {
    return parts.tables();
  }

  /** Its own objects and catalog. Empty if it is attached. */
  public Optional<TablePlace> tablePlace() {
    return Optional.ofNullable(parts.materializer())
        .map(owned -> new TablePlace(storage(), parts.icebergCatalog(), false));
  }

  public Transactions transactions() {
    return new Transactions(storage(), streams());
  }

  /** Fails in an attached warehouse. */
  public Materializer materializer() {
    Materializer materializer = parts.materializer();
    if (materializer == null) {
      throw Refusals.of("compact its streams");
    }
    return materializer;
  }

  /** Fails in an attached warehouse. Keep it for as long as the warehouse is open. */
  public Cleaner cleaner() {
    if (parts.materializer() == null) {
      throw Refusals.of("delete its objects");
    }
    return new Cleaner(storage(), tables());
  }

  /**
   * Fails now, and not in a running job, if the warehouse is attached or these streams' catalog
   * cannot be opened.
   */
  public void checkCanMaterialize(List<StreamDescriptor> streams) {
    materializer();
    if (streams.stream()
        .anyMatch(
            stream ->
                stream
                    .option(StreamOptions.TABLE_FORMATS)
                    .contains(StreamOptions.TableKind.ICEBERG))) {
      requireNonNull(parts.icebergCatalog().get());
    }
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      onClose.run();
    }
  }
}
