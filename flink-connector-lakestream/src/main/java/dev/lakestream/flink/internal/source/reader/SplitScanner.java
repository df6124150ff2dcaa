package dev.lakestream.flink.internal.source.reader;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.plan.Offsets;
import dev.lakestream.internal.read.scan.Fetched;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one scanner over all of a reader's splits, whatever their streams. For the fetcher thread.
 */
final class SplitScanner<B, T> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SplitScanner.class);

  private final SourceSettings settings;
  private final Reading<B, T> reading;
  private final Warehouse warehouse;
  private final Storage storage;
  private final ReaderMetrics metrics;
  private final Map<StreamRef, Opened<B, T>> streams = new HashMap<>();
  private final Map<String, Running<B, T>> scans = new HashMap<>();
  private final Deque<Step<T>> steps = new ArrayDeque<>();
  private volatile @Nullable StreamScanner<B> scanner;

  /** {@code model} never runs; the one scanner decodes the stream as it would. */
  private record Opened<B, T>(
      StreamDescriptor stream, Reading<B, T> reading, StreamScanner<B> model) {}

  private static final class Running<B, T> {
    final Step.Scan scan;
    final Reading<B, T> reading;
    long position;

    Running(Step.Scan scan, Reading<B, T> reading) {
      this.scan = scan;
      this.reading = reading;
      this.position = scan.split.offset();
    }
  }

  private final class Listener implements ScanListener {
    @Override
    public void onDeadLetter(LogRef log, long offset, String reason) {
      metrics.deadLetters.inc();
      metrics.errors.inc();
    }

    @Override
    public void onSkipped(LogRef log, long from, long until) {
      metrics.skippedOffsets.inc(until - from);
      // A scan that skips to the end of its log takes no step that would say so.
      for (Running<B, T> running : scans.values()) {
        if (!running.scan.split.isBounded() && running.scan.split.log().equals(log)) {
          running.position = until;
          steps.add(Step.to(running.scan, until, false));
        }
      }
    }

    @Override
    public void onPruned(long offsets) {
      metrics.prunedOffsets.inc(offsets);
    }

    @Override
    public void onFetched(long bytes) {
      metrics.bytesIn.inc(bytes);
    }
  }

  SplitScanner(
      SourceSettings settings, Reading<B, T> reading, Warehouse warehouse, ReaderMetrics metrics) {
    this.settings = settings;
    this.reading = reading;
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.metrics = metrics;
  }

  boolean isEmpty() {
    return scans.isEmpty() && steps.isEmpty();
  }

  /** State is ahead of its log if the metadata store was put back to an older backup. */
  void checkOffsets(List<Step.Scan> added) {
    storage.inParallel(
        added.stream().map(scan -> scan.split).filter(split -> open(split).isPresent()).toList(),
        split -> {
          Offsets.checkExists(
              storage,
              split.log(),
              Math.max(split.offset(), split.isBounded() ? split.until() : 0));
          return split;
        });
  }

  void add(Step.Scan scan) {
    PartitionSplit split = scan.split;
    Opened<B, T> opened = open(split).orElse(null);
    if (opened == null) {
      giveUp(scan);
      return;
    }
    if (scanner == null) {
      scanner = opened.model();
    }
    LogSlice slice =
        new LogSlice(opened.stream(), split.log().partition(), split.offset(), split.until());
    scanner().add(scan.id, slice.where(settings.filter()), opened.model());
    scans.put(scan.id, new Running<>(scan, opened.reading()));
  }

  void remove(String id) {
    if (scans.remove(id) != null) {
      scanner().remove(id);
    }
  }

  void pause(String id) {
    if (scans.containsKey(id)) {
      scanner().pause(id);
    }
  }

  void resume(String id) {
    if (scans.containsKey(id)) {
      scanner().resume(id);
    }
  }

  /** The next step, or null after a short wait for one. */
  @Nullable Step<T> next() {
    if (steps.isEmpty() && !scans.isEmpty()) {
      try {
        fetch();
      } catch (LakestreamException e) {
        if (e.kind() != NOT_FOUND || !endDroppedStreams()) {
          throw e;
        }
      }
    }
    return steps.poll();
  }

  /** Cuts short the wait of {@link #next()}. Safe from any thread. */
  void wakeUp() {
    StreamScanner<B> opened = scanner;
    if (opened != null) {
      opened.wakeUp();
    }
  }

  private void fetch() {
    Fetched<B> fetched = scanner().tail();
    if (fetched != null) {
      Running<B, T> running =
          requireNonNull(fetched.isLast() ? scans.remove(fetched.id()) : scans.get(fetched.id()));
      running.position = fetched.nextOffset();
      steps.add(Step.of(running.scan, running.reading, fetched));
    }
  }

  private Optional<Opened<B, T>> open(PartitionSplit split) {
    Opened<B, T> known = streams.get(split.stream());
    if (known != null && split.log().partition() < known.stream().partitionCount()) {
      return Optional.of(known);
    }
    return find(split.stream())
        .map(settings.planned()::view)
        .map(
            stream -> {
              Reading<B, T> adapted = reading.forStream(stream);
              Opened<B, T> opened =
                  new Opened<>(
                      stream,
                      adapted,
                      adapted.openScanner(storage, settings.trimPolicy(), new Listener()));
              streams.put(stream.ref(), opened);
              return opened;
            });
  }

  /** Empty if it was dropped. That is a failure only for a stream that the user named. */
  private Optional<StreamDescriptor> find(StreamRef stream) {
    return storage.retrying(
        () ->
            settings.names(stream.id())
                ? Optional.of(warehouse.streams().load(stream))
                : warehouse.streams().find(stream));
  }

  /**
   * Ends the splits that have read all of a dropped stream's partition. False if there are none.
   */
  private boolean endDroppedStreams() {
    Map<StreamRef, Boolean> dropped = new HashMap<>();
    for (Running<B, T> running : List.copyOf(scans.values())) {
      PartitionSplit split = running.scan.split;
      if (dropped.computeIfAbsent(split.stream(), stream -> find(stream).isEmpty())
          && running.position >= endOf(split)) {
        LOG.info("Ending the read of {}, which was dropped", split.log());
        remove(running.scan.id);
        steps.add(Step.to(running.scan, running.position, true));
      }
    }
    return !steps.isEmpty();
  }

  /** Ends a split whose stream was dropped before this reader could load it. */
  private void giveUp(Step.Scan scan) {
    PartitionSplit split = scan.split;
    long end = endOf(split);
    if (split.offset() < end) {
      if (settings.trimPolicy().action() != TrimPolicy.Action.SKIP) {
        throw DATA_LOSS.error(
            "Cannot read offsets %d to %d of %s: the stream was dropped. %s",
            split.offset(), end - 1, split.log(), settings.trimPolicy().remedy());
      }
      LOG.warn(
          "Skipping offsets {} to {} of {}, which was dropped",
          split.offset(),
          end - 1,
          split.log());
      metrics.skippedOffsets.inc(end - split.offset());
    }
    steps.add(Step.to(scan, Math.max(end, split.offset()), true));
  }

  private long endOf(PartitionSplit split) {
    return Math.min(
        split.until(), storage.retrying(new LogIndex(storage, split.log())::fetchEndOffset));
  }

  private StreamScanner<B> scanner() {
    return requireNonNull(scanner);
  }

  @Override
  public void close() {
    streams.values().forEach(opened -> opened.model().close());
    if (scanner != null) {
      scanner().close();
    }
  }
}
