package dev.lakestream.internal.read.scan;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.BatchSource;
import dev.lakestream.internal.read.decode.DeclaredRowSource;
import dev.lakestream.internal.read.decode.MixedBatch;
import dev.lakestream.internal.read.decode.MixedSource;
import dev.lakestream.internal.read.decode.RecordSource;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.decode.RowSource;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.CountedStores;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads any number of slices, each in offset order, across compacted files and the WAL. It works
 * through them oldest first, so partitions advance together and one file is decoded at a time.
 * Batches are the caller's to keep. For one thread.
 */
public final class StreamScanner<B> implements AutoCloseable {
  private final SliceScan.Shared<B> shared;
  private final Function<Storage, BatchSource<B>> source;
  private final Map<StreamScanner<B>, SliceScan.Shared<B>> sharedByModel = new HashMap<>();
  private final ScanSchedule<B> schedule;
  private final AtomicLong unreportedBytes = new AtomicLong();
  private boolean latestPerKey;

  private StreamScanner(
      Storage unmetered,
      Function<Storage, BatchSource<B>> source,
      TrimPolicy trimPolicy,
      ScanListener listener) {
    Storage storage = CountedStores.ofFetchedBytes(unmetered, unreportedBytes::addAndGet);
    this.source = source;
    this.shared =
        new SliceScan.Shared<>(
            storage,
            source.apply(storage),
            new Prefetcher(storage),
            trimPolicy,
            listener,
            new AtomicLong()::incrementAndGet);
    this.schedule = new ScanSchedule<>(storage, shared.prefetcher());
  }

  /** Reads every record as it was written, dead letters and tombstones too. */
  public static StreamScanner<RecordBatch> ofRecords(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return new StreamScanner<>(
        storage, metered -> new RecordSource(metered, true), trimPolicy, listener);
  }

  /**
   * Reads the same records as {@link #ofRecords}, for a caller that never looks at their values. It
   * spares rebuilding those of compacted records, which come out null.
   */
  public static StreamScanner<RecordBatch> ofEnvelopes(
      Storage storage, TrimPolicy trimPolicy, ScanListener listener) {
    return new StreamScanner<>(
        storage, metered -> new RecordSource(metered, false), trimPolicy, listener);
  }

  /**
   * Reads the rows of the stream's table: tombstones are in, and dead letters are not.
   *
   * @param columns any of {@link StreamSchema#tableColumns()}, in any order; or none. A ROW, at any
   *     depth, may have only some of its fields.
   */
  public static StreamScanner<RowBatch> ofRows(
      Storage storage, List<Column> columns, TrimPolicy trimPolicy, ScanListener listener) {
    return new StreamScanner<>(
        storage, metered -> new RowSource(metered, columns, listener), trimPolicy, listener);
  }

  /** As {@link #ofRows}, for a caller with its own use for dead letters, which it gets whole. */
  public static StreamScanner<MixedBatch> ofRowsAndMisfits(
      Storage storage, List<Column> columns, TrimPolicy trimPolicy, ScanListener listener) {
    return new StreamScanner<>(
        storage, metered -> new MixedSource(metered, columns, listener), trimPolicy, listener);
  }

  /**
   * Reads any stream's values as JSON of columns that the reader declares, as a topic with no
   * schema needs. There is no dead-letter table for these, so {@link ScanListener#onDeadLetter}
   * must throw unless the user has chosen to skip what does not fit.
   *
   * @param columns any of the declared schema's {@link StreamSchema#tableColumns()}
   */
  public static StreamScanner<RowBatch> ofDeclaredRows(
      Storage storage,
      StreamSchema declared,
      List<Column> columns,
      TrimPolicy trimPolicy,
      ScanListener listener) {
    return new StreamScanner<>(
        storage,
        metered -> new DeclaredRowSource(metered, declared, columns, listener),
        trimPolicy,
        listener);
  }

  /**
   * From now on, a slice that is added gives only the last record of each key, and no tombstone. It
   * must be bounded and reach to the end of what is wanted of its partition. It is read twice, and
   * its distinct keys are held in memory during the first pass.
   */
  public StreamScanner<B> latestPerKey() {
    latestPerKey = true;
    return this;
  }

  private LatestOffsets findLatest(LogSlice slice, BatchSource<B> decoder) {
    return LatestOffsets.find(
        new StreamScanner<>(
            shared.storage(), metered -> decoder.keys(), shared.trimPolicy(), ScanListener.NONE),
        slice);
  }

  /** Starts on a slice, under a name of the caller's choosing. */
  public void add(String id, LogSlice slice) {
    add(id, slice, this);
  }

  /**
   * The same, but gives the batches that another scanner would, which need never run. Streams with
   * different columns can so share one order of reading and one memory budget.
   */
  public void add(String id, LogSlice slice, StreamScanner<B> model) {
    SliceScan.Shared<B> parts =
        model == this
            ? shared
            : sharedByModel.computeIfAbsent(
                model, other -> shared.with(other.source.apply(shared.storage())));
    schedule.add(
        new SliceScan<>(
            id, slice, parts, model.latestPerKey ? () -> findLatest(slice, parts.source()) : null));
  }

  /** Stops reading a slice. One that has given its last step is removed already. */
  public void remove(String id) {
    schedule.remove(id);
  }

  public void pause(String id) {
    schedule.pause(id);
  }

  public void resume(String id) {
    schedule.resume(id);
  }

  /** Whether every slice has given its last step. */
  public boolean isFinished() {
    return schedule.scans().isEmpty();
  }

  /**
   * Takes one step, waiting for the stores if need be. Null if no slice has anything to read now.
   */
  public @Nullable Fetched<B> poll() {
    return step(schedule.poll());
  }

  /**
   * As {@link #poll()}, for a caller that calls again and again. It leaves quiet logs alone where
   * the store announces appends. With nothing to read it waits briefly, or until there is some, and
   * returns null.
   */
  public @Nullable Fetched<B> tail() {
    return step(schedule.tail());
  }

  /** Cuts short the wait of {@link #tail()}. Safe from any thread. */
  public void wakeUp() {
    schedule.wakeUp();
  }

  private @Nullable Fetched<B> step(@Nullable SliceScan<B> scan) {
    if (scan == null) {
      return null;
    }
    Fetched<B> fetched;
    try {
      fetched = scan.step();
    } catch (RuntimeException e) {
      // Start over from the same offset, should the caller poll again.
      scan.release();
      schedule.putBack(scan);
      throw e;
    }
    shared.listener().onFetched(unreportedBytes.getAndSet(0));
    if (fetched.isLast()) {
      schedule.remove(scan.id);
    } else {
      schedule.putBack(scan);
    }
    return fetched;
  }

  /** The next step of bounded slices, waiting for a lagging store. Null once all are finished. */
  public @Nullable Fetched<B> take() {
    if (isFinished()) {
      return null;
    }
    return shared
        .storage()
        .retrying(
            () ->
                Optional.ofNullable(poll())
                    .orElseThrow(() -> schedule.scans().iterator().next().endsEarly()));
  }

  @Override
  public void close() {
    List.copyOf(schedule.scans()).forEach(scan -> remove(scan.id));
  }
}
