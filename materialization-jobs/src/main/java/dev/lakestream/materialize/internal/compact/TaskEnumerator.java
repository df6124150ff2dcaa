package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.compact.CompactionSource.NoState;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Hands one task at a time to each reader that asks. */
final class TaskEnumerator implements SplitEnumerator<TaskSplit, NoState> {
  private static final Duration TICK = Duration.ofSeconds(1);

  private final SplitEnumeratorContext<TaskSplit> context;
  private final Scope scope;
  private final Worker worker;
  private final Chores chores;
  private final Set<Integer> idleReaders = new LinkedHashSet<>();
  private final Map<Integer, TaskSplit> assigned = new HashMap<>();
  private volatile Round round;

  /** All that is thrown away when a failover may have lost a task or a result. */
  private final class Round {
    final TaskQueue ready = new TaskQueue();
    final Planner planner = new Planner(scope, chores, task -> update(() -> ready.add(task)));
    boolean allPlanned;

    void update(Runnable change) {
      context.runInCoordinatorThread(
          () -> {
            change.run();
            assign();
          });
    }
  }

  TaskEnumerator(SplitEnumeratorContext<TaskSplit> context, WarehouseConfig config, Scope scope) {
    this.context = context;
    this.scope = scope;
    this.worker = new Worker("planner", config);
    this.chores = new Chores(config, this::failJob);
    this.round = new Round();
  }

  @Override
  public void start() {
    worker.repeat(
        TICK,
        warehouse -> {
          chores.replaceSlowThreads();
          if (scope instanceof Scope.Matching) {
            round.planner.planDue(warehouse);
          }
        },
        this::failJob);
    planBacklog(round);
  }

  /**
   * Flink calls this for every reader that it resets, with or without splits. The committer is in
   * the same failover region, so results of any reader may be lost, not only these splits.
   */
  @Override
  public void addSplitsBack(List<TaskSplit> splits, int reader) {
    idleReaders.remove(reader);
    round = new Round();
    planBacklog(round);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure fails the job.
  private void planBacklog(Round current) {
    if (scope instanceof Scope.Backlog) {
      worker
          .submit(
              warehouse ->
                  current == round
                      ? current.planner.planAll(warehouse)
                      : new CompletableFuture<Void>())
          .thenCompose(planned -> planned)
          .whenComplete(
              (done, failure) -> {
                if (failure == null) {
                  current.update(() -> current.allPlanned = true);
                } else {
                  failJob(failure);
                }
              });
    }
  }

  private void failJob(Throwable failure) {
    context.runInCoordinatorThread(
        () -> {
          throw Futures.unwrap(failure);
        });
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    idleReaders.add(reader);
    assign();
  }

  private void assign() {
    idleReaders.retainAll(context.registeredReaders().keySet());
    Iterator<Integer> readers = idleReaders.iterator();
    while (readers.hasNext() && (round.allPlanned || !round.ready.isEmpty())) {
      int reader = readers.next();
      readers.remove();
      if (round.ready.isEmpty()) {
        context.signalNoMoreSplits(reader);
      } else {
        TaskSplit task = round.ready.remove();
        assigned.put(reader, task);
        context.assignSplit(task, reader);
      }
    }
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    TaskSplit.Ended end = (TaskSplit.Ended) event;
    round.planner.onEnded(end);
    CompactionTask task = Objects.requireNonNull(assigned.remove(reader)).compaction();
    if (scope instanceof Scope.Backlog && end.error() != null && task != null) {
      // Nothing after it in its partition can be committed. The committer gives it a last try.
      round.ready.removeCompactions(task.stream(), task.partition());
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
    chores.close();
    worker.close();
  }
}
