package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.compact.Compactor;
import dev.lakestream.internal.compact.Merger;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.CountedStores;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.run.Attempts;
import dev.lakestream.materialize.internal.run.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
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

  private record Outcome(TaskResult result, TaskSplit.Ended end) {}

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
    running = worker.submit(warehouse -> run(warehouse, splits.get(0)));
    running.whenComplete((outcome, failure) -> signal.complete(null));
  }

  private static Outcome run(Warehouse warehouse, TaskSplit split) {
    LongAdder objectRequests = new LongAdder();
    LongAdder metadataRequests = new LongAdder();
    Storage storage =
        CountedStores.of(
            warehouse.storage(), objectRequests::increment, metadataRequests::increment);
    List<CompactedRange> ranges = new ArrayList<>();
    List<Removal> merges = new ArrayList<>();
    Optional<RuntimeException> failure =
        Attempts.run(
            warehouse,
            split.stream(),
            stream -> {
              if (split.compaction() != null) {
                ranges.addAll(
                    Compactor.run(storage, stream, split.compaction(), Worker::isCancelled));
              } else if (split.merge() != null) {
                Merger.run(storage, stream, split.merge(), Worker::isCancelled)
                    .ifPresent(merges::add);
              }
            });
    failure.ifPresent(cause -> Attempts.warn(split.stream(), cause));
    TaskResult result =
        new TaskResult(
            split.stream(),
            ranges,
            merges,
            failure.isPresent(),
            objectRequests.sum(),
            metadataRequests.sum());
    String error = failure.map(Attempts::describe).orElse(null);
    return new Outcome(
        result, new TaskSplit.Ended(split.stream(), split.splitId(), result.begunMillis(), error));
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
      failedTasks.inc(outcome.result().failed() ? 1 : 0);
      output.collect(outcome.result().toBytes());
      context.sendSourceEventToCoordinator(outcome.end());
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
