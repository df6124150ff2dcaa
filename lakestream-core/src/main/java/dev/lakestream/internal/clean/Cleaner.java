package dev.lakestream.internal.clean;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.OwnedStreams;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.Tables;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Deletes what an owned warehouse no longer needs. An object goes when it was unreferenced in one
 * pass, and still is in another at least a grace period later; so a single pass on a warehouse that
 * was never cleaned deletes next to nothing.
 *
 * <p>Call {@link #clean}, or else {@link #cleanStream} for each stream and {@link #cleanShared},
 * about four times in a grace period. More often only costs requests, and less often only keeps
 * garbage longer. A pass can take minutes, so give it a thread of its own, not one of the storage's
 * executor. Passes may run at once in any threads and processes. One over an idle warehouse that is
 * already clean writes nothing.
 *
 * <p>It holds the keys of one stream, or of one hour of the WAL, at about 600 bytes each; and about
 * 12 bytes for each uncompacted index record of the warehouse.
 *
 * <p>Failures are returned, not thrown. A stream that fails stops no other, and keeps all that it
 * may name. A pass that is cancelled returns what it has done so far.
 */
public final class Cleaner {
  public static final Duration DEFAULT_GRACE = Duration.ofHours(1);

  /** The ten minutes within which an upload may still be indexed, and five for clock skew. */
  public static final Duration MIN_GRACE = Duration.ofMinutes(15);

  private final Storage storage;
  private final OwnedStreams streams;
  private final Tables tables;
  private final DroppedStreams dropped;

  public Cleaner(Storage storage, Tables tables) {
    this.storage = storage;
    this.streams = new OwnedStreams(storage, tables);
    this.tables = tables;
    this.dropped = new DroppedStreams(storage, streams, tables);
  }

  /** Refuses a grace period that is not safe, as each pass does. */
  public static void checkGrace(Duration grace) {
    if (grace.compareTo(MIN_GRACE) < 0) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot clean with a grace period of %d s: a writer may index an object for ten minutes after its upload, and clocks differ. Use %d min or more.",
          grace.toSeconds(), MIN_GRACE.toMinutes());
    }
  }

  /** {@link #cleanStream} for one stream after another, and then {@link #cleanShared}. */
  public Cleaned clean(Duration grace, BooleanSupplier cancelled) {
    Pass pass = begin(grace, cancelled);
    pass.attemptShared(
        () -> storage.retrying(streams::listAll).forEach(stream -> cleanStream(pass, stream)));
    cleanShared(pass);
    return pass.result();
  }

  /**
   * Expires the snapshots of a stream's tables, and deletes its staged WAL objects, ledgers,
   * Parquet files, journal entries and Iceberg metadata that nothing names. It costs seven
   * listings, a scan of the index, and a read of each table's retained manifests.
   */
  public Cleaned cleanStream(StreamDescriptor stream, Duration grace, BooleanSupplier cancelled) {
    Pass pass = begin(grace, cancelled);
    cleanStream(pass, stream);
    return pass.result();
  }

  /**
   * Deletes the WAL objects of at-least-once writers, the manifests of finished writes, and all
   * that dropped streams have left. It costs a listing of the WAL, a scan of every log's
   * uncompacted index records, and one small read for each WAL object that it deletes. Keep one
   * cleaner for all calls: it remembers which dropped streams need a look only once a day.
   */
  public Cleaned cleanShared(Duration grace, BooleanSupplier cancelled) {
    Pass pass = begin(grace, cancelled);
    cleanShared(pass);
    return pass.result();
  }

  private Pass begin(Duration grace, BooleanSupplier cancelled) {
    checkGrace(grace);
    return new Pass(storage, grace, cancelled);
  }

  private void cleanStream(Pass pass, StreamDescriptor stream) {
    attempt(pass, stream, new StagedFiles(pass, streams, stream)::clean);
    attempt(pass, stream, new StreamLedgers(pass, streams, stream)::clean);
    attempt(pass, stream, new StreamFiles(pass, streams, tables, stream)::clean);
  }

  private void attempt(Pass pass, StreamDescriptor stream, Runnable step) {
    pass.attempt(
        stream.ref(),
        () -> {
          try {
            step.run();
          } catch (RuntimeException e) {
            // A stream that is dropped meanwhile has not failed.
            if (streams.find(stream.ref()).isPresent()) {
              throw e;
            }
          }
        });
  }

  private void cleanShared(Pass pass) {
    pass.attemptShared(() -> dropped.purge(pass));
    pass.attemptShared(new DirectWal(pass, streams)::clean);
    WriteManifests manifests = new WriteManifests(pass, streams);
    pass.attemptShared(manifests::cleanWrites);
    pass.attemptShared(manifests::cleanDecisions);
  }
}
