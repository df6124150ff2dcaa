package dev.lakestream.materialize.internal.commit;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.materialize.internal.compact.TaskResult;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.materialize.internal.run.PassFailure;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits tasks' results when a checkpoint that covers them completes, and maintains the streams.
 * None of it happens on the task thread. It emits only the failure of one pass.
 */
@SuppressWarnings("NullAway.Init")
public // Flink calls open() first.
final class CommitOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private static final Logger LOG = LoggerFactory.getLogger(CommitOperator.class);
  private static final Duration TICK = Duration.ofSeconds(1);

  private final WarehouseConfig warehouseConfig;
  private final Scope scope;
  private final Duration grace;

  private transient Worker worker;
  private transient Committer committer;
  private transient Worker cleaner;
  private transient Cleaning cleaning;
  private transient Chores chores;

  /** Results by the checkpoint before which they came. */
  private transient NavigableMap<Long, List<TaskResult>> covered;

  private transient List<TaskResult> uncovered;

  public CommitOperator(WarehouseConfig warehouseConfig, Scope scope, Duration grace) {
    this.warehouseConfig = warehouseConfig;
    this.scope = scope;
    this.grace = grace;
  }

  @Override
  public void open() throws Exception {
    super.open();
    worker = new Worker("committer", warehouseConfig);
    cleaner = new Worker("cleaner", warehouseConfig);
    chores = new Chores(warehouseConfig, this::failJob);
    JobMetrics metrics = new JobMetrics(getMetricGroup().addGroup("lakestream"));
    committer = new Committer(scope, chores, metrics);
    cleaning = new Cleaning(warehouseConfig, scope, grace, metrics.failedCleanings);
    worker.repeat(TICK, committer::tick, this::failJob);
    if (scope instanceof Scope.Matching) {
      cleaner.repeat(TICK, cleaning::passIfDue, this::failJob);
    }
    covered = new TreeMap<>();
    uncovered = new ArrayList<>();
  }

  private void failJob(Throwable failure) {
    getContainingTask().getEnvironment().failExternally(failure);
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
  @SuppressWarnings("FutureReturnValueIgnored") // A failure fails the job.
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    List<TaskResult> results = takeUpTo(checkpointId);
    worker
        .submit(warehouse -> committer.commit(warehouse, results))
        .exceptionally(
            failure -> {
              failJob(failure);
              return 0;
            });
  }

  /** Commits at once: what is safe to commit does not depend on Flink's state. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is awaited too.
  public void endInput() {
    cover(Long.MAX_VALUE);
    List<TaskResult> results = takeUpTo(Long.MAX_VALUE);
    Optional<LakestreamException> failure =
        Futures.await(
            worker
                .submit(warehouse -> committer.finish(warehouse, results))
                .thenCompose(finished -> finished));
    if (scope instanceof Scope.Backlog) {
      Optional<LakestreamException> uncleaned = Futures.await(cleaner.submit(cleaning::pass));
      failure
          .or(() -> uncleaned)
          .ifPresent(
              cause -> {
                LOG.warn("{}", cause.getMessage(), cause);
                output.collect(new StreamRecord<>(PassFailure.of(cause).toBytes()));
              });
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
    if (chores != null) {
      chores.close();
      cleaner.close();
      worker.close();
    }
    super.close();
  }
}
