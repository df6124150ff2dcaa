package dev.lakestream.mirror.internal;

import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.mirror.internal.Progress.Count;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Worker} beside the task's thread, and emits its counts if it ends. */
final class MirrorReader implements SourceReader<Tuple2<String, Long>, SourceSplit> {
  private static final long PATIENCE_MILLIS = 5_000;

  private final Progress progress = new Progress();
  private final Warehouse warehouse;
  private final Worker worker;
  private final Thread thread = new Thread(this::work, "lakestream-mirror");
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;

  MirrorReader(SourceReaderContext context, MirrorSettings settings) {
    Share share = new Share(context.getIndexOfSubtask(), context.currentParallelism());
    this.warehouse = Warehouse.open(settings.warehouse());
    this.worker = new Worker(settings, share, warehouse, progress);
    context.metricGroup().setPendingRecordsGauge(progress::lag);
    for (Count count : Count.values()) {
      context.metricGroup().gauge(count.metric, (Gauge<Long>) () -> progress.get(count));
    }
  }

  @Override
  public void start() {
    thread.start();
  }

  private void work() {
    try {
      worker.run();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    ended.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Tuple2<String, Long>> output) {
    if (!ended.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    if (failure != null) {
      // The worker has retried what can pass, and a restart would hide a dropped stream.
      throw new SuppressRestartsException(failure);
    }
    for (Count count : Count.values()) {
      output.collect(Tuple2.of(count.metric, progress.get(count)));
    }
    return InputStatus.END_OF_INPUT;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return ended;
  }

  @Override
  public List<SourceSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void addSplits(List<SourceSplit> splits) {}

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() throws InterruptedException {
    worker.stop();
    try (warehouse) {
      // Left alone, it gives its leases back.
      thread.join(PATIENCE_MILLIS);
      thread.interrupt();
      thread.join();
    } catch (InterruptedException e) {
      thread.interrupt();
      throw e;
    }
  }
}
