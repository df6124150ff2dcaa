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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs Flink batch jobs of two writers. After a failure the writers run again, or only the
 * committer.
 */
public final class BatchSink implements Role {
  private final Stage stage;
  private final List<BatchJob> jobs = new ArrayList<>();

  private record Output(List<PreparedCommit> commits, List<Attempt> attempts, long begunMillis) {}

  private static final class BatchJob {
    final UUID decision;
    final StreamRef stream;
    final Map<UUID, Input> writers = new LinkedHashMap<>();
    Output output;
    boolean isDone;

    BatchJob(Supplier<UUID> ids, StreamRef stream) {
      this.decision = ids.get();
      this.stream = stream;
      Stream.generate(ids).limit(2).forEach(id -> writers.put(id, new Input("task " + id, 0)));
    }
  }

  public BatchSink(Stage stage) {
    this.stage = stage;
  }

  @Override
  public Actor start(Client client, BooleanSupplier isCurrent) {
    return new Actor() {
      private BatchJob job;

      @Override
      public void round() {
        List<StreamModel> live = stage.ledger().live();
        if (live.isEmpty() || stage.chance(0.5)) {
          return;
        }
        job = jobs.isEmpty() ? null : jobs.get(jobs.size() - 1);
        // Now and then a job that failed is not run again.
        if (job == null || job.isDone || stage.chance(0.2)) {
          job = new BatchJob(client.storage().ids(), stage.any(live).descriptor().ref());
          jobs.add(job);
        }
        Output output = job.output == null || stage.chance(0.5) ? write(client, job) : job.output;
        job.output = output;
        commit(client, job, output);
      }

      @Override
      public List<StreamRef> streams() {
        return job == null ? List.of() : List.of(job.stream);
      }
    };
  }

  private Output write(Client client, BatchJob job) {
    StreamDescriptor stream = client.streams().load(job.stream);
    Output output = new Output(new ArrayList<>(), new ArrayList<>(), stage.scheduler().now());
    job.writers.forEach(
        (lineage, input) -> {
          try (StagedWriter writer = new StagedWriter(client.storage(), stream, lineage, 0)) {
            Attempt attempt = input.attempt();
            do {
              stage.ledger().write(attempt, stream, writer, stage.random());
              output.commits().add(writer.prepare().orElseThrow());
            } while (stage.chance(0.3));
            output.attempts().add(attempt);
          }
        });
    return output;
  }

  private void commit(Client client, BatchJob job, Output output) {
    stage.ledger().offer(output.attempts());
    try {
      client.transactions().commitOnce(job.decision, output.commits());
    } catch (LakestreamException e) {
      // A pledge that no decision has followed for an hour is withdrawn.
      if (e.kind() != LakestreamException.Kind.DATA_LOSS
          || (stage.scheduler().now() - output.begunMillis() < Duration.ofMinutes(50).toMillis()
              && Collections.disjoint(job.writers.keySet(), stage.abortedWriters()))) {
        throw e;
      }
      output.attempts().forEach(stage.ledger()::refuse);
      job.output = null;
      return;
    }
    output.attempts().forEach(stage.ledger()::acknowledge);
    job.isDone = true;
  }

  /** An operator aborts what was prepared and never offered. */
  @Override
  public void recover(Client client) {
    for (BatchJob job : jobs) {
      StagedWork staged = new StagedWork(client.storage(), job.stream);
      staged.abort(
          staged.list().stream()
              .filter(transaction -> job.writers.containsKey(transaction.writer()))
              .filter(transaction -> transaction.phase().compareTo(StagedWork.Phase.PLEDGED) < 0)
              .toList());
    }
  }
}
