package dev.lakestream.flink.internal.sink;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.internal.write.StagedWriter;
import dev.lakestream.internal.write.WalWriter;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.jspecify.annotations.Nullable;

/** One subtask's writer. It closes the warehouse that it is given. */
final class SubtaskWriter<T>
    implements StatefulSinkWriter<T, WriterState>, CommittingSinkWriter<T, Committable> {
  private final Warehouse warehouse;
  private final RecordEncoder<T> encoder;
  private final WriterState start;
  private final @Nullable UUID decision;
  private final @Nullable StagedWriter staged;
  private final RecordWriter writer;

  SubtaskWriter(
      Warehouse warehouse,
      SinkConfig config,
      JobPlan plan,
      RecordEncoder.Factory<T> encoders,
      WriterInitContext context,
      Collection<WriterState> inherited)
      throws Exception {
    // State for another name is fine: the job was pointed at a new stream.
    inherited.stream()
        .map(WriterState::stream)
        .filter(ref -> ref.id().equals(config.stream()))
        .forEach(warehouse.streams()::load);
    StreamDescriptor stream = config.load(warehouse.streams());
    this.warehouse = warehouse;
    context.metricGroup().gauge("numStoreRetries", warehouse.storage().objects()::retries);
    this.encoder = encoders.open(stream, context.asSerializationSchemaInitializationContext());
    this.start = takeOver(warehouse, stream.ref(), plan, context, inherited);
    this.decision = plan.protocol() == Protocol.COMMIT_AT_END ? plan.decision(context) : null;
    this.staged =
        plan.protocol() == Protocol.DIRECT
            ? null
            : new StagedWriter(warehouse.storage(), stream, start.lineage(), start.nextSequence());
    this.writer =
        new MeteredWriter(
            staged != null
                ? staged
                : WalWriter.direct(warehouse.storage(), stream, config.flushInterval()),
            context.metricGroup());
  }

  /** Gives up what earlier attempts staged after the restored state, and picks a lineage. */
  private static WriterState takeOver(
      Warehouse warehouse,
      StreamRef stream,
      JobPlan plan,
      WriterInitContext context,
      Collection<WriterState> inherited) {
    Collection<WriterState> states = inherited;
    if (states.isEmpty()) {
      if (context.getRestoredCheckpointId().isPresent()) {
        // After a scale-up, this index's first lineage may belong to another subtask.
        return new WriterState(stream, UUID.randomUUID(), 0);
      }
      states = List.of(new WriterState(stream, plan.firstLineage(context), 0));
    }
    for (WriterState state : states) {
      warehouse.transactions().abortLineage(state.stream(), state.lineage(), state.nextSequence());
    }
    WriterState kept = states.iterator().next();
    return new WriterState(stream, kept.lineage(), kept.nextSequence());
  }

  @Override
  public void write(T element, Context context) {
    encoder.write(element, context, writer);
  }

  @Override
  public void flush(boolean endOfInput) {
    if (decision != null && !endOfInput) {
      // With checkpoints off, Flink's committer ends without committing what follows a savepoint.
      throw INVALID.error(
          "Cannot take a savepoint of a job that writes exactly once to stream %s with checkpoints off. Set 'execution.checkpointing.interval', or let the job run to its end.",
          start.stream().id());
    }
    writer.flush();
  }

  @Override
  public Collection<Committable> prepareCommit() {
    return staged == null
        ? List.of()
        : staged.prepare().map(commit -> new Committable(commit, decision)).stream().toList();
  }

  @Override
  public List<WriterState> snapshotState(long checkpointId) {
    return List.of(
        staged == null
            ? start
            : new WriterState(start.stream(), start.lineage(), staged.nextSequence()));
  }

  @Override
  public void close() {
    try (warehouse) {
      writer.close();
    }
  }
}
