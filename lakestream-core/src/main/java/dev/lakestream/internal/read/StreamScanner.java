package dev.lakestream.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.RecordBatch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads any number of slices, each in offset order, across compacted files and the WAL. It works
 * through them oldest first, so partitions advance together and one file is open at a time. Batches
 * are the caller's to keep. For one thread.
 */
public final class StreamScanner<B> implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private static final int PLANNED_SEGMENTS = 16_384;
  private static final int LEAST_PAGE = 8;
  private static final int LARGEST_PAGE = 512;

  private final SliceScan.Shared<B> shared;
  private final Function<Storage, BatchSource<B>> source;
  private final Map<StreamScanner<B>, SliceScan.Shared<B>> sharedByModel = new HashMap<>();
  private final AppendSignals signals;
  private final Map<String, SliceScan<B>> scans = new HashMap<>();

  // Each scan is in exactly one of these.
  private final NavigableSet<SliceScan<B>> ready =
      new TreeSet<>(Comparator.comparing(scan -> requireNonNull(scan.head()), Segment.BY_AGE));
  private final Set<SliceScan<B>> behind = new LinkedHashSet<>();
  private final Set<SliceScan<B>> caughtUp = new LinkedHashSet<>();
  private final Set<SliceScan<B>> paused = new HashSet<>();
  private final Deque<SliceScan<B>> finished = new ArrayDeque<>();

  private final AtomicLong unreportedBytes = new AtomicLong();
  private boolean latestPerKey;
  private long nextSweepMillis;

  private StreamScanner(
      Storage unmetered,
      Function<Storage, BatchSource<B>> source,
      TrimPolicy trimPolicy,
      ScanListener listener) {
    Storage storage =
        unmetered.withObjects(new MeteredObjects(unmetered.objects(), unreportedBytes));
    this.source = source;
    this.signals = new AppendSignals(storage);
    this.shared =
        new SliceScan.Shared<>(
            storage,
            source.apply(storage),
            new WalPrefetcher(storage),
            trimPolicy,
            listener,
            new AtomicLong()::incrementAndGet);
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
        storage, metered -> new MixedSource(metered, columns), trimPolicy, listener);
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
    SliceScan<B> scan =
        new SliceScan<>(
            id, slice, parts, model.latestPerKey ? () -> findLatest(slice, parts.source()) : null);
    if (scans.putIfAbsent(id, scan) != null) {
      throw new IllegalArgumentException("A slice named '" + id + "' is being read already");
    }
    behind.add(scan);
  }

  /** Stops reading a slice. One that has given its last step is removed already. */
  public void remove(String id) {
    SliceScan<B> scan = scans.remove(id);
    if (scan != null) {
      unschedule(scan);
      scan.release();
      signals.forget(id);
    }
  }

  public void pause(String id) {
    SliceScan<B> scan = scans.get(id);
    if (scan != null) {
      unschedule(scan);
      scan.releaseAhead();
      paused.add(scan);
    }
  }

  public void resume(String id) {
    SliceScan<B> scan = scans.get(id);
    if (scan != null && paused.remove(scan)) {
      schedule(scan);
    }
  }

  /** Whether every slice has given its last step. */
  public boolean isFinished() {
    return scans.isEmpty();
  }

  /**
   * Takes one step, waiting for the stores if need be. Null if no slice has anything to read now.
   */
  public @Nullable Fetched<B> poll() {
    return step(scan -> true);
  }

  /**
   * As {@link #poll()}, for a caller that calls again and again. It leaves quiet logs alone where
   * the store announces appends, and when there is nothing to read it waits briefly before it
   * returns null.
   */
  public @Nullable Fetched<B> tail() {
    Fetched<B> step = step(scan -> signals.takeSignal(scan.id, scan.log()));
    if (step == null) {
      signals.await(POLL_INTERVAL);
    }
    return step;
  }

  /** Cuts short the wait of {@link #tail()}. Safe from any thread. */
  public void wakeUp() {
    signals.wake();
  }

  private @Nullable Fetched<B> step(Predicate<SliceScan<B>> mayHaveGrown) {
    List.copyOf(behind).forEach(this::plan);
    long began = shared.storage().now();
    if (ready.isEmpty() || began >= nextSweepMillis) {
      List.copyOf(caughtUp).stream().filter(mayHaveGrown).forEach(this::plan);
      // However many logs are quiet, looking at them takes no more than a tenth of a busy reader's
      // time.
      nextSweepMillis =
          began + Math.max(POLL_INTERVAL.toMillis(), 10 * (shared.storage().now() - began));
    }
    SliceScan<B> scan = !finished.isEmpty() ? finished.poll() : ready.pollFirst();
    if (scan == null) {
      return null;
    }
    shared.prefetcher().fill();
    Fetched<B> fetched;
    try {
      fetched = scan.step();
    } catch (RuntimeException e) {
      // Start over from the same offset, should the caller poll again.
      scan.release();
      schedule(scan);
      throw e;
    }
    shared.listener().onFetched(unreportedBytes.getAndSet(0));
    if (fetched.isLast()) {
      scans.remove(scan.id);
      signals.forget(scan.id);
    } else {
      schedule(scan);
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
                    .orElseThrow(() -> scans.values().iterator().next().endsEarly()));
  }

  @Override
  public void close() {
    List.copyOf(scans.keySet()).forEach(this::remove);
  }

  private void plan(SliceScan<B> scan) {
    scan.plan(Math.max(LEAST_PAGE, Math.min(LARGEST_PAGE, PLANNED_SEGMENTS / scans.size())));
    behind.remove(scan);
    caughtUp.remove(scan);
    schedule(scan);
  }

  private void schedule(SliceScan<B> scan) {
    if (scan.isFinished()) {
      finished.add(scan);
    } else if (scan.head() == null) {
      (scan.isBehind() ? behind : caughtUp).add(scan);
    } else {
      ready.add(scan);
    }
  }

  private void unschedule(SliceScan<B> scan) {
    if (scan.head() != null) {
      ready.remove(scan);
    }
    behind.remove(scan);
    caughtUp.remove(scan);
    paused.remove(scan);
    finished.remove(scan);
  }
}
