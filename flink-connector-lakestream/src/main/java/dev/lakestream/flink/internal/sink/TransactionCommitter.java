package dev.lakestream.flink.internal.sink;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.transaction.PreparedCommit;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkCommitterMetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes prepared transactions visible, and gives up those that they replace.
 *
 * <p>Flink calls it once for each checkpoint, oldest first, also after a restore or a rescale, with
 * each writer's transactions in their order. So that order holds as long as every failure is
 * thrown: Flink would drop a request that is marked as failed, and go on to the next.
 */
final class TransactionCommitter implements Committer<Committable> {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionCommitter.class);

  private final Warehouse warehouse;
  private final SinkStreams streams;
  private final Counter failures;
  private final SideBySide sideBySide = new SideBySide();

  TransactionCommitter(Warehouse warehouse, SinkStreams streams, SinkCommitterMetricGroup metrics) {
    this.warehouse = warehouse;
    this.streams = streams;
    this.failures = metrics.getNumCommittablesFailureCounter();
  }

  @Override
  public void commit(Collection<CommitRequest<Committable>> requests) {
    Map<StreamRef, List<PreparedCommit>> byStream = new LinkedHashMap<>();
    Map<UUID, List<PreparedCommit>> byDecision = new LinkedHashMap<>();
    List<PreparedCommit> superseded = new ArrayList<>();
    for (CommitRequest<Committable> request : requests) {
      PreparedCommit commit = request.getCommittable().commit();
      UUID decision = request.getCommittable().decision();
      if (request.getCommittable().superseded()) {
        superseded.add(commit);
      } else if (decision == null) {
        byStream.computeIfAbsent(commit.stream(), stream -> new ArrayList<>()).add(commit);
      } else {
        byDecision.computeIfAbsent(decision, name -> new ArrayList<>()).add(commit);
      }
    }
    BackgroundCommits.run(() -> commit(byStream, byDecision, superseded));
  }

  private void commit(
      Map<StreamRef, List<PreparedCommit>> byStream,
      Map<UUID, List<PreparedCommit>> byDecision,
      List<PreparedCommit> superseded) {
    try {
      sideBySide.forEach(byStream.values(), commits -> commits.forEach(this::commitAlone));
      byDecision.forEach(warehouse.transactions()::commitOnce);
      sideBySide.forEach(superseded, warehouse.transactions()::giveUp);
    } catch (RuntimeException e) {
      failures.inc();
      throw e;
    }
  }

  private void commitAlone(PreparedCommit commit) {
    StreamRef stream = commit.stream();
    try {
      warehouse.transactions().commit(commit);
    } catch (LakestreamException e) {
      // Dropping one of many streams must not make the job's checkpoints useless for the rest.
      if (streams.named().contains(stream.id()) || !warehouse.streams().wasDropped(stream)) {
        throw e;
      }
      LOG.warn("Transaction {} was dropped with its stream, {}", commit.stagingId(), stream.id());
    }
  }

  @Override
  public void close() {
    try (warehouse;
        sideBySide) {
      BackgroundCommits.finishAll();
    }
  }
}
