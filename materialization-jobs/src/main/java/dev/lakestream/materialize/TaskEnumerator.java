package dev.lakestream.materialize;

import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.CompactionSource.NoState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Hands one task at a time to each reader that asks. */
final class TaskEnumerator implements SplitEnumerator<TaskSplit, NoState> {
  private static final Duration PLAN_INTERVAL = Duration.ofSeconds(1);

  private final SplitEnumeratorContext<TaskSplit> context;
  private final Scope scope;
  private final Worker worker;
  private final Deque<TaskSplit> ready = new ArrayDeque<>();
  private final List<TaskSplit> backingOff = new ArrayList<>();
  private final Set<Integer> idleReaders = new LinkedHashSet<>();
  private volatile @Nullable Planner planner;
  private boolean allPlanned;

  TaskEnumerator(SplitEnumeratorContext<TaskSplit> context, WarehouseConfig config, Scope scope) {
    this.context = context;
    this.scope = scope;
    this.worker = new Worker("planner", config);
  }

  @Override
  public void start() {
    startOver();
  }

  /**
   * Flink calls this for every reader that it resets, with or without splits. The committer is in
   * the same failover region, so results of any reader may be lost, not only these splits.
   */
  @Override
  public void addSplitsBack(List<TaskSplit> splits, int reader) {
    idleReaders.remove(reader);
    startOver();
  }

  private void startOver() {
    ready.clear();
    backingOff.clear();
    allPlanned = false;
    Planner fresh = new Planner(scope);
    planner = fresh;
    planAfter(Duration.ZERO, fresh);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure is thrown in the coordinator's thread.
  private void planAfter(Duration delay, Planner current) {
    CompletableFuture<List<CompactionTask>> tasks =
        worker.submitAfter(
            delay, warehouse -> current == planner ? current.plan(warehouse) : List.of());
    tasks.whenComplete(
        (result, failure) ->
            context.runInCoordinatorThread(
                () -> {
                  if (current == planner) {
                    onPlanned(current, Futures.await(tasks));
                  }
                }));
  }

  private void onPlanned(Planner current, List<CompactionTask> tasks) {
    long now = System.currentTimeMillis();
    backingOff.stream().filter(split -> split.backoff().isOver(now)).forEach(ready::add);
    backingOff.removeIf(split -> split.backoff().isOver(now));
    tasks.forEach(task -> ready.add(new TaskSplit(task, Backoff.NONE)));
    if (scope instanceof Scope.Backlog) {
      allPlanned = true;
    } else {
      planAfter(PLAN_INTERVAL, current);
    }
    assign();
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    idleReaders.add(reader);
    assign();
  }

  private void assign() {
    idleReaders.retainAll(context.registeredReaders().keySet());
    Iterator<Integer> readers = idleReaders.iterator();
    while (readers.hasNext() && (allPlanned || !ready.isEmpty())) {
      int reader = readers.next();
      readers.remove();
      if (ready.isEmpty()) {
        context.signalNoMoreSplits(reader);
      } else {
        context.assignSplit(ready.remove(), reader);
      }
    }
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    TaskSplit split = ((TaskSplit.Failed) event).split();
    CompactionTask failed = split.task();
    if (scope instanceof Scope.Backlog) {
      // Nothing after it in its partition can be committed. The committer gives it a last try.
      ready.removeIf(
          later ->
              later.task().stream().equals(failed.stream())
                  && later.task().partition() == failed.partition());
    } else {
      // Only this task is repeated, so the stream's other partitions and finished files go on.
      backingOff.add(
          new TaskSplit(failed, split.backoff().afterFailure(System.currentTimeMillis())));
    }
  }

  @Override
  public void addReader(int reader) {
    // Readers ask for their tasks.
  }

  @Override
  public NoState snapshotState(long checkpointId) {
    return NoState.INSTANCE;
  }

  @Override
  public void close() {
    planner = null;
    worker.close();
  }
}
