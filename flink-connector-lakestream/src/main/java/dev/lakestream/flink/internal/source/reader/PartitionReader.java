package dev.lakestream.flink.internal.source.reader;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.flink.internal.source.Reading;
import dev.lakestream.flink.internal.source.SourceSettings;
import dev.lakestream.flink.internal.source.split.PartitionSplit;
import dev.lakestream.flink.internal.source.split.SourceEvents;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.warehouse.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/**
 * The task thread's side of a reader. It is not built on Flink's {@code SourceReaderBase}, which
 * goes on emitting what it has fetched of a paused split.
 */
public final class PartitionReader<T> implements SourceReader<T, PartitionSplit> {
  private final SourceSettings settings;
  private final Warehouse warehouse;
  private final SourceReaderContext context;
  private final Map<String, SplitProgress<T>> splits = new ConcurrentHashMap<>();
  private final List<PartitionSplit> finished = new ArrayList<>();
  private final Pace pace = new Pace();
  private final ReaderMetrics metrics;
  private final PartitionFetcher<T> fetcher;
  private final StepQueue<T> queue;
  private final EndWatcher ends;
  private final @Nullable CursorCommitter cursor;

  private @Nullable Outputs<T> outputs;
  private @Nullable CatchUp catchUp;
  // Incomplete while the reader waits to hear from the enumerator.
  private CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);
  private boolean noMoreSplits;
  private boolean saidFailing;

  /** Takes over the warehouse, and closes it. */
  public PartitionReader(
      SourceSettings settings,
      Reading<?, T> reading,
      Warehouse warehouse,
      SourceReaderContext context) {
    String cursorName = settings.cursor();
    Storage storage = warehouse.storage();
    this.settings = settings;
    this.warehouse = warehouse;
    this.context = context;
    this.metrics = new ReaderMetrics(context.metricGroup(), storage, splits.values());
    this.fetcher =
        new PartitionFetcher<>(new SplitScanner<>(settings, reading, warehouse, metrics));
    this.queue = new StepQueue<>(fetcher);
    this.ends = new EndWatcher(storage, splits.values(), fetcher);
    this.cursor =
        cursorName == null ? null : new CursorCommitter(storage, cursorName, context.metricGroup());
  }

  @Override
  public void start() {
    fetcher.start();
    ends.start();
    // The first poll tells the runtime mode, which the enumerator waits to hear.
    fetcher.wakeTask();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    Outputs<T> out = outputs == null ? begin(output) : outputs;
    // Emitting any earlier would let watermarks pass the records of a split still on its way.
    if (!answer.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    if (out.elements() >= settings.limit()) {
      if (!noMoreSplits && !out.isBatch()) {
        context.sendSourceEventToCoordinator(new SourceEvents.LimitReached());
      }
      return InputStatus.END_OF_INPUT;
    }
    SplitProgress<T> split = queue.peek();
    Step<T> fetched = split == null ? fetcher.poll() : null;
    // After the poll, which forgets a wake-up.
    if (ends.takeNews()) {
      splits.values().forEach(this::review);
    }
    if (split != null) {
      emit(split, out);
    } else if (fetched != null) {
      accept(fetched);
    } else if (fetcher.hasFailed()) {
      return fail();
    } else {
      return noMoreSplits && splits.isEmpty()
          ? InputStatus.END_OF_INPUT
          : InputStatus.NOTHING_AVAILABLE;
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private InputStatus fail() throws Exception {
    if (catchUp == null || saidFailing) {
      fetcher.throwFailure();
    }
    saidFailing = true;
    answer = new CompletableFuture<>();
    context.sendSourceEventToCoordinator(new SourceEvents.Failing());
    return InputStatus.NOTHING_AVAILABLE;
  }

  private Outputs<T> begin(ReaderOutput<T> output) {
    Outputs<T> out = new Outputs<>(output);
    outputs = out;
    splits.values().forEach(this::show);
    if (!out.isBatch()) {
      answer = new CompletableFuture<>();
      context.sendSourceEventToCoordinator(new SourceEvents.Holding(splits.size()));
    } else if (splits.isEmpty()) {
      requestSplits();
    }
    return out;
  }

  private void accept(Step<T> step) {
    SplitProgress<T> split = splits.get(step.scan.id);
    if (split != null) {
      queue.add(split, step);
      if (step.source != null) {
        split.readsIn(step.source);
      }
      review(split);
    }
  }

  private void emit(SplitProgress<T> split, Outputs<T> out) throws IOException {
    Step<T> step = split.steps.element();
    if (step.hasRecord()) {
      try {
        emitRun(split, step, out);
      } catch (LakestreamException e) {
        metrics.errors.inc();
        throw e;
      }
      if (step.hasRecord()) {
        return;
      }
      if (out.lastTimestamp() != TimestampAssigner.NO_TIMESTAMP) {
        metrics.setFetchLag(step.fetchedMillis - out.lastTimestamp());
      }
    }
    split.moveTo(step.nextOffset);
    queue.pop();
    if (step.last) {
      finish(split, out);
    } else {
      review(split);
    }
  }

  private void emitRun(SplitProgress<T> split, Step<T> step, Outputs<T> out) throws IOException {
    SourceOutput<T> output = out.of(split.id);
    int most = out.isBatch() ? Integer.MAX_VALUE : pace.run();
    long began = System.nanoTime();
    do {
      metrics.recordsIn.inc();
      split.moveTo(step.emit(output));
    } while (--most > 0
        && step.hasRecord()
        && !split.isPaused()
        && out.elements() < settings.limit());
    pace.onRun(System.nanoTime() - began);
  }

  private void finish(SplitProgress<T> split, Outputs<T> out) {
    splits.remove(split.id);
    out.release(split.id);
    if (catchUp != null) {
      catchUp.forget(split);
    }
    if (out.isBatch()) {
      if (splits.isEmpty() && out.elements() < settings.limit()) {
        requestSplits();
      }
    } else if (!split.isBounded()) {
      context.sendSourceEventToCoordinator(new SourceEvents.Holding(splits.size()));
      idleIfEmpty();
    } else if (cursor != null) {
      // Stays in the state, so that the cursor reaches its end whichever checkpoint is the last.
      finished.add(split.snapshot());
    }
  }

  private void requestSplits() {
    if (!noMoreSplits) {
      answer = new CompletableFuture<>();
      context.sendSplitRequest();
    }
  }

  private void show(SplitProgress<T> split) {
    if (!requireNonNull(outputs).isBatch()) {
      metrics.addPartition(split, cursor);
    }
    review(split);
  }

  private void review(SplitProgress<T> split) {
    requireNonNull(outputs).of(split.id).setBacklog(split.hasBacklog());
    if (catchUp != null) {
      catchUp.review(split);
    }
  }

  private void idleIfEmpty() {
    if (splits.isEmpty()) {
      requireNonNull(outputs).markIdle();
    }
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    if (!answer.isDone()) {
      return answer;
    }
    return queue.peek() == null ? fetcher.availability() : FutureCompletingBlockingQueue.AVAILABLE;
  }

  @Override
  public void addSplits(List<PartitionSplit> added) {
    List<SplitProgress<T>> started = added.stream().map(SplitProgress<T>::new).toList();
    started.forEach(split -> splits.put(split.id, split));
    queue.start(started);
    ends.onSplitsAdded();
    if (outputs != null) {
      started.forEach(this::show);
      if (outputs.isBatch()) {
        onAnswered();
      }
    }
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    onAnswered();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof SourceEvents.SplitsDealt) {
      onAnswered();
      idleIfEmpty();
      // The enumerator announces the status to all readers, so none may have ended.
      if (settings.limit() == SourceSettings.NO_LIMIT) {
        catchUp = new CatchUp(context, splits.values());
        splits.values().forEach(this::review);
      }
    } else if (event instanceof SourceEvents.Silenced) {
      onAnswered();
    }
  }

  private void onAnswered() {
    answer.complete(null);
    fetcher.wakeTask();
  }

  @Override
  public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
    toPause.forEach(id -> setPaused(id, true));
    toResume.forEach(id -> setPaused(id, false));
    fetcher.wakeTask();
  }

  private void setPaused(String id, boolean paused) {
    SplitProgress<T> split = splits.get(id);
    if (split != null) {
      queue.setPaused(split, paused);
    }
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpointId) {
    List<PartitionSplit> state = new ArrayList<>(finished);
    splits.values().forEach(split -> state.add(split.snapshot()));
    if (cursor != null) {
      cursor.remember(checkpointId, List.copyOf(state));
    }
    return state;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    if (cursor != null) {
      cursor.commit(checkpointId);
    }
  }

  @Override
  public void close() throws Exception {
    try (warehouse;
        cursor;
        ends) {
      fetcher.close();
    }
  }
}
