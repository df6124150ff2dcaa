package dev.lakestream.materialize;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Commits tasks' results, off the task thread, when a checkpoint that covers them completes. */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class CommitOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<byte[], Void>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final WarehouseConfig warehouseConfig;
  private final Scope scope;

  private transient Worker worker;
  private transient Committer committer;
  private transient CompletableFuture<?> committing;

  /** Results by the checkpoint before which they came. */
  private transient NavigableMap<Long, List<TaskResult>> covered;

  private transient List<TaskResult> uncovered;

  CommitOperator(WarehouseConfig warehouseConfig, Scope scope) {
    this.warehouseConfig = warehouseConfig;
    this.scope = scope;
  }

  @Override
  public void open() throws Exception {
    super.open();
    worker = new Worker("committer", warehouseConfig);
    committer = new Committer(getMetricGroup().addGroup("lakestream"));
    committing = CompletableFuture.completedFuture(null);
    covered = new TreeMap<>();
    uncovered = new ArrayList<>();
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) {
    uncovered.add(TaskResult.parse(element.getValue()));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    cover(checkpointId);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    // Behind a slow commit, results wait for a later checkpoint and share its commit.
    if (committing.isDone()) {
      Futures.await(committing);
      List<TaskResult> results = takeUpTo(checkpointId);
      committing = worker.submit(warehouse -> committer.commit(warehouse, results));
    }
  }

  /** Commits at once: what is safe to commit does not depend on Flink's state. */
  @Override
  public void endInput() {
    cover(Long.MAX_VALUE);
    List<TaskResult> results = takeUpTo(Long.MAX_VALUE);
    Futures.await(committing);
    if (scope instanceof Scope.Backlog backlog) {
      Optional<LakestreamException> failure =
          Futures.await(worker.submit(warehouse -> committer.finish(warehouse, results, backlog)));
      if (failure.isPresent()) {
        throw new SuppressRestartsException(failure.get());
      }
    } else {
      Futures.await(worker.submit(warehouse -> committer.commit(warehouse, results)));
    }
  }

  private void cover(long checkpointId) {
    if (!uncovered.isEmpty()) {
      covered.put(checkpointId, uncovered);
      uncovered = new ArrayList<>();
    }
  }

  private List<TaskResult> takeUpTo(long checkpointId) {
    Collection<List<TaskResult>> due = covered.headMap(checkpointId, true).values();
    List<TaskResult> results = due.stream().flatMap(List::stream).toList();
    due.clear();
    return results;
  }

  @Override
  public void close() throws Exception {
    if (worker != null) {
      worker.close();
    }
    super.close();
  }
}
