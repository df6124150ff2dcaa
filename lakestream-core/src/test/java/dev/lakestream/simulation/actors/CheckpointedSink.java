package dev.lakestream.simulation.actors;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.transaction.StagedWork;
import dev.lakestream.internal.transaction.StagedWriter;
import dev.lakestream.simulation.model.Attempt;
import dev.lakestream.simulation.model.Input;
import dev.lakestream.simulation.model.StreamModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * Writes as a Flink job with checkpoints does: it prepares at each, and commits once it is
 * complete.
 */
public final class CheckpointedSink implements Role {
  private final Stage stage;

  private final Map<String, Input> inputs = new HashMap<>();

  /** States of jobs that could not be restored, and were started anew. */
  private final List<State> failedJobs = new ArrayList<>();

  /** The last complete checkpoint. */
  private State checkpoint;

  private record Committable(PreparedCommit commit, Attempt attempt) {}

  private record State(
      StreamRef stream,
      UUID lineage,
      long nextSequence,
      int nextRank,
      List<Committable> pending,
      List<PreparedCommit> superseded) {}

  public CheckpointedSink(Stage stage) {
    this.stage = stage;
  }

  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    if (checkpoint == null || stage.ledger().of(checkpoint.stream()).isDropped()) {
      List<StreamModel> live = stage.ledger().live();
      if (!live.isEmpty()) {
        StreamRef stream = stage.any(live).descriptor().ref();
        checkpoint = new State(stream, client.storage().ids().get(), 0, 0, List.of(), List.of());
      }
    }
    return checkpoint == null ? () -> {} : new Subtask(client, isCurrent, checkpoint);
  }

  /** Restores it and runs to one more checkpoint. An operator then aborts what no restore will. */
  @Override
  public void recover(Client client) {
    if (checkpoint != null) {
      State last = checkpoint;
      Subtask subtask = new Subtask(client, () -> true, last);
      stage.attempt(
          client,
          subtask::streams,
          () -> {
            subtask.restore();
            subtask.completeCheckpoint();
            subtask.commit();
          });
      abortBelow(client, last, last.nextSequence());
    }
    failedJobs.forEach(job -> abortBelow(client, job, Long.MAX_VALUE));
  }

  private static void abortBelow(Client client, State job, long sequence) {
    StagedWork staged = new StagedWork(client.storage(), job.stream());
    staged.abort(
        staged.list().stream()
            .filter(transaction -> transaction.writer().equals(job.lineage()))
            .filter(transaction -> Long.parseLong(transaction.id().split("_", -1)[1]) < sequence)
            .toList());
  }

  private final class Subtask implements Actor {
    private final Client client;
    private final BooleanSupplier isCurrent;
    private final State restored;
    private final List<Committable> pending;
    private final List<PreparedCommit> superseded;
    private StreamDescriptor stream;
    private StagedWriter writer;
    private int rank;

    Subtask(Client client, BooleanSupplier isCurrent, State restored) {
      this.client = client;
      this.isCurrent = isCurrent;
      this.restored = restored;
      this.pending = new ArrayList<>(restored.pending());
      this.superseded = new ArrayList<>(restored.superseded());
      this.rank = restored.nextRank();
    }

    @Override
    public void round() {
      if (writer == null) {
        restore();
      }
      if (stage.chance(0.6)) {
        prepare();
      }
      // A replaced attempt completes no checkpoint, and the news of a complete one can be lost.
      if (isCurrent.getAsBoolean() && checkpoint != null && stage.chance(0.8)) {
        completeCheckpoint();
        if (stage.chance(0.8)) {
          commit();
        }
      }
    }

    void restore() {
      commit();
      stream = client.streams().load(restored.stream());
      superseded.addAll(
          client
              .transactions()
              .findSuperseded(stream.ref(), Map.of(restored.lineage(), restored.nextSequence())));
      writer =
          new StagedWriter(client.storage(), stream, restored.lineage(), restored.nextSequence());
    }

    private void prepare() {
      String name = "job " + restored.lineage();
      Attempt attempt = inputs.computeIfAbsent(name + rank, key -> new Input(name, rank)).attempt();
      rank++;
      stage.ledger().write(attempt, stream, writer, stage.random());
      while (stage.chance(0.3)) {
        writer.flush();
        stage.ledger().write(attempt, stream, writer, stage.random());
      }
      pending.add(new Committable(writer.prepare().orElseThrow(), attempt));
    }

    void completeCheckpoint() {
      checkpoint =
          new State(
              restored.stream(),
              restored.lineage(),
              writer.nextSequence(),
              rank,
              List.copyOf(pending),
              List.copyOf(superseded));
      pending.forEach(committable -> stage.ledger().release(committable.attempt()));
    }

    void commit() {
      for (Committable committable : pending) {
        try {
          client.transactions().commit(committable.commit());
        } catch (LakestreamException e) {
          throw e.kind() == LakestreamException.Kind.DATA_LOSS
                  && stage.abortedWriters().contains(restored.lineage())
              ? giveUpJob(committable, e)
              : e;
        }
        stage.ledger().acknowledge(committable.attempt());
      }
      pending.clear();
      superseded.forEach(client.transactions()::giveUp);
      superseded.clear();
    }

    private LakestreamException giveUpJob(Committable aborted, LakestreamException cause) {
      stage.ledger().refuse(aborted.attempt());
      failedJobs.add(restored);
      if (checkpoint != null && checkpoint.lineage().equals(restored.lineage())) {
        checkpoint = null;
      }
      return LakestreamException.Kind.UNAVAILABLE.error(cause, "An operator has aborted its work");
    }

    @Override
    public List<StreamRef> streams() {
      return List.of(restored.stream());
    }

    @Override
    public void close() {
      if (writer != null) {
        writer.close();
      }
    }
  }
}
