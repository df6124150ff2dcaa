package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.jspecify.annotations.Nullable;

/** One subtask's writer. It closes the warehouse that it is given. */
final class SubtaskWriter<T>
    implements StatefulSinkWriter<T, WriterState>, CommittingSinkWriter<T, Committable> {
  private final Warehouse warehouse;
  private final SinkStreams streams;
  private final WriterState start;
  private final @Nullable UUID decision;
  private final StreamWriters writers;
  private final @Nullable UpsertBuffer buffer;
  private final Router<T> router;
  private final Counter errors;
  private final Protocol protocol;
  private final BackgroundCommits commits;
  private List<PreparedCommit> superseded;

  SubtaskWriter(
      Warehouse warehouse,
      SinkConfig config,
      JobPlan plan,
      Encoding<T> encoding,
      WriterInitContext context,
      Collection<WriterState> inherited)
      throws Exception {
    SinkWriterMetricGroup metrics = context.metricGroup();
    this.warehouse = warehouse;
    this.streams = config.streams();
    Takeover takeover = Takeover.of(warehouse, config, plan, context, inherited);
    this.start = takeover.start();
    this.superseded = takeover.superseded();
    this.protocol = plan.protocol();
    this.decision = plan.protocol() == Protocol.COMMIT_AT_END ? plan.decision(context) : null;
    this.writers =
        new StreamWriters(
            warehouse.storage(), plan.protocol(), config.flushInterval(), start, metrics);
    SinkConfig.Buffering buffering = config.buffering();
    this.buffer =
        buffering == null
            ? null
            : new UpsertBuffer(buffering, context.getProcessingTimeService(), writers);
    this.router =
        new Router<>(
            warehouse, config, start.namedStreams(), encoding, buffer == null ? writers : buffer);
    this.commits = new BackgroundCommits(context.getMailboxExecutor());
    this.errors = metrics.getNumRecordsOutErrorsCounter();
    metrics.gauge("numStoreRetries", warehouse.storage().objects()::retries);
    router.open(context.asSerializationSchemaInitializationContext(), context.getTaskInfo());
  }

  @Override
  public void write(T element, Context context) {
    try {
      router.route(element, context.timestamp());
    } catch (RuntimeException e) {
      errors.inc();
      throw e;
    }
  }

  @Override
  public void flush(boolean endOfInput) {
    if (decision != null && !endOfInput) {
      // With checkpoints off, Flink's committer ends without committing what follows a savepoint.
      throw INVALID.error(
          "Cannot take a savepoint of a job that writes exactly once to %s with checkpoints off. Set 'execution.checkpointing.interval', or let the job run to its end.",
          streams);
    }
    if (endOfInput && protocol == Protocol.DIRECT) {
      // Neither a checkpoint nor a decision need follow, to prove that we have no successor.
      superseded = List.of();
    }
    try {
      if (buffer != null) {
        buffer.flush();
      }
      writers.finishAll();
    } catch (RuntimeException e) {
      errors.inc();
      throw e;
    }
    if (endOfInput) {
      commits.endInput();
    }
  }

  @Override
  public Collection<Committable> prepareCommit() {
    List<Committable> committables = new ArrayList<>();
    writers.takePrepared().forEach(own -> committables.add(new Committable(own, decision, false)));
    superseded.forEach(old -> committables.add(new Committable(old, decision, true)));
    superseded = List.of();
    return committables;
  }

  @Override
  public List<WriterState> snapshotState(long checkpointId) {
    commits.holdSnapshot();
    return List.of(new WriterState(start.lineage(), writers.nextSequence(), start.namedStreams()));
  }

  @Override
  public void close() {
    try (warehouse;
        writers;
        commits) {
      router.close();
    }
  }
}
