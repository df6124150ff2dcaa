package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.jspecify.annotations.Nullable;

/** The task thread's side of a reader: it emits records, and knows how far each split has come. */
final class PartitionReader<B, T>
    extends SingleThreadMultiplexSourceReaderBase<
        Handover<B>, T, PartitionSplit, PartitionReader.Progress> {

  private final Warehouse warehouse;
  private final @Nullable CursorCommitter cursor;
  private final List<PartitionSplit> finished = new ArrayList<>();
  private boolean idleUnlessAssigned;

  static final class Progress {
    private final PartitionSplit split;
    private long nextOffset;

    private Progress(PartitionSplit split) {
      this.split = split;
      this.nextOffset = split.offset();
    }
  }

  /** Counts what a scan leaves out. */
  private record Omissions(Counter deadLetters, Counter skippedOffsets) implements ScanListener {
    @Override
    public void onDeadLetter(LogRef log, long offset, String reason) {
      deadLetters.inc();
    }

    @Override
    public void onSkipped(LogRef log, long from, long until) {
      skippedOffsets.inc(until - from);
    }
  }

  static <B, T> PartitionReader<B, T> open(
      SourceSettings settings, Reading<B, T> reading, SourceReaderContext context) {
    MetricGroup metrics = context.metricGroup();
    ScanListener omissions =
        new Omissions(
            metrics.counter("numDeadLetters", new ThreadSafeSimpleCounter()),
            metrics.counter("numOffsetsSkipped", new ThreadSafeSimpleCounter()));
    Counter recordsIn = context.metricGroup().getIOMetricGroup().getNumRecordsInCounter();
    Warehouse warehouse = Warehouse.open(settings.warehouse());
    metrics.gauge("numStoreRetries", warehouse.storage().objects()::retries);
    String cursor = settings.cursor();
    return new PartitionReader<B, T>(
        () -> new PartitionFetcher<>(settings, warehouse, reading, omissions),
        (handover, output, progress) -> {
          if (!handover.emit(reading, output)) {
            // The base class has counted it as a record.
            recordsIn.dec();
          }
          progress.nextOffset = handover.nextOffset();
        },
        context,
        warehouse,
        cursor == null ? null : new CursorCommitter(warehouse.storage(), cursor, metrics));
  }

  private PartitionReader(
      Supplier<SplitReader<Handover<B>, PartitionSplit>> fetchers,
      RecordEmitter<Handover<B>, T, Progress> emitter,
      SourceReaderContext context,
      Warehouse warehouse,
      @Nullable CursorCommitter cursor) {
    super(fetchers, emitter, context.getConfiguration(), context);
    this.warehouse = warehouse;
    this.cursor = cursor;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    if (idleUnlessAssigned) {
      idleUnlessAssigned = false;
      if (getNumberOfCurrentlyAssignedSplits() == 0) {
        // The first watermark of a split that comes later makes the output active again.
        output.markIdle();
      }
    }
    return super.pollNext(output);
  }

  /** Going idle any earlier would let watermarks pass the records of a split still on its way. */
  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof PartitionEnumerator.SplitsDealt) {
      idleUnlessAssigned = true;
      splitFetcherManager.getQueue().notifyAvailable();
    }
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpointId) {
    List<PartitionSplit> splits = super.snapshotState(checkpointId);
    if (cursor != null) {
      cursor.remember(checkpointId, Stream.concat(splits.stream(), finished.stream()).toList());
    }
    return splits;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    if (cursor != null) {
      cursor.commit(checkpointId);
    }
  }

  @Override
  protected void onSplitFinished(Map<String, Progress> splits) {
    splits.forEach((id, progress) -> finished.add(toSplitType(id, progress)));
  }

  @Override
  protected Progress initializedState(PartitionSplit split) {
    return new Progress(split);
  }

  @Override
  protected PartitionSplit toSplitType(String id, Progress progress) {
    return progress.split.at(progress.nextOffset);
  }

  @Override
  public void close() throws Exception {
    try (warehouse;
        cursor) {
      super.close();
    }
  }
}
