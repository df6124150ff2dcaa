package dev.lakestream.materialize;

import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/** Carries out one task at a time, off the task thread, so that checkpoints never wait for it. */
final class CompactionReader implements SourceReader<byte[], TaskSplit> {
  private final SourceReaderContext context;
  private final Worker worker;
  private final Counter failedTasks;

  /** Completes when there is something to do, and is then replaced. */
  private CompletableFuture<Void> available = new CompletableFuture<>();

  private @Nullable CompletableFuture<Outcome> running;
  private boolean noMoreTasks;

  private record Outcome(TaskSplit split, boolean succeeded, List<CompactedRange> ranges) {}

  CompactionReader(SourceReaderContext context, WarehouseConfig config) {
    this.context = context;
    this.worker = new Worker("compactor-" + context.getIndexOfSubtask(), config);
    this.failedTasks = context.metricGroup().addGroup("lakestream").counter("failedTasks");
  }

  @Override
  public void start() {
    context.sendSplitRequest();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // pollNext throws the task's failure.
  public void addSplits(List<TaskSplit> splits) {
    if (running != null || splits.size() != 1) {
      throw new IllegalStateException("Got tasks that were not asked for: " + splits);
    }
    CompletableFuture<Void> signal = available;
    running = worker.submit(warehouse -> compact(warehouse, splits.get(0)));
    running.whenComplete((outcome, failure) -> signal.complete(null));
  }

  private static Outcome compact(Warehouse warehouse, TaskSplit split) {
    List<CompactedRange> ranges = new ArrayList<>();
    boolean succeeded =
        Attempts.runOrWarn(
            warehouse,
            split.task().stream(),
            stream ->
                ranges.addAll(
                    Compactor.run(warehouse.storage(), stream, split.task(), Worker::isCancelled)));
    return new Outcome(split, succeeded, ranges);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<byte[]> output) {
    if (noMoreTasks) {
      return InputStatus.END_OF_INPUT;
    }
    if (running != null && available.isDone()) {
      Outcome outcome = Futures.await(running);
      running = null;
      available = new CompletableFuture<>();
      if (!outcome.succeeded()) {
        failedTasks.inc();
        context.sendSourceEventToCoordinator(new TaskSplit.Failed(outcome.split()));
      } else if (!outcome.ranges().isEmpty()) {
        output.collect(new TaskResult(outcome.split().task().stream(), outcome.ranges()).toBytes());
      }
      context.sendSplitRequest();
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  /** Only ever the answer to a request, so no task is running. */
  @Override
  public void notifyNoMoreSplits() {
    noMoreTasks = true;
    available.complete(null);
  }

  @Override
  public List<TaskSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void close() {
    worker.close();
  }
}
