package dev.lakestream.internal.write;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.store.Documents;
import dev.lakestream.internal.store.Key;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Commits and gives up what {@link StagedWriter}s prepared. Every method is safe to repeat, and to
 * run in several processes at once. Only a {@link LeasedWrite} ever times out.
 */
public final class Transactions {
  // Finishing beside a live committer is safe, but leaves void offsets behind.
  static final long ABANDONED_AFTER_MILLIS = Duration.ofMinutes(1).toMillis();

  private final Storage storage;
  private final Streams streams;
  private final StagingRecords stagingRecords;
  private final Documents<Decision> decisions;

  private record Decision(String manifest) {}

  private record DecisionManifest(List<PreparedCommit> commits) {}

  public Transactions(Storage storage, Streams streams) {
    this.storage = storage;
    this.streams = streams;
    this.stagingRecords = new StagingRecords(storage);
    this.decisions = new Documents<>(storage, Decision.class);
  }

  /** The error for exactly-once writes to an attached cluster. */
  public static LakestreamException notInAttached(StreamId stream) {
    return LakestreamException.Kind.INVALID.error(
        "Cannot write to stream %s exactly once: it belongs to an attached cluster, whose compactor and cleaner know nothing of our transactions. Write at least once.",
        stream);
  }

  /**
   * Makes a transaction's records visible, and returns only when all are. To keep their order,
   * commit a writer's transactions one after another.
   *
   * @throws LakestreamException of kind {@code DATA_LOSS} if the transaction was given up
   */
  public void commit(PreparedCommit commit) {
    StreamDescriptor stream = streams.load(commit.stream());
    CommitFinisher.runAll(
        storage, List.of(new CommitFinisher(storage, stream, commit, stagingRecords::decide)));
  }

  /**
   * Begins a write of many tasks, to any streams, that commits as a whole.
   *
   * @param writer names a series of writes whose epochs each commit once; null for a single write
   * @param known streams that it is known to write to, which spares its tasks a look at each
   */
  public LeasedWrite begin(@Nullable String writer, List<StreamRef> known) {
    return LeasedWrite.begin(storage, streams, writer, known, LeasedWrite.RENEW_EVERY);
  }

  /**
   * Commits a job's whole output once, even if its writers ran again and prepared other
   * transactions. The first list offered under a name is the one that counts, for ever; later ones
   * are given up.
   */
  public void commitOnce(UUID decisionName, List<PreparedCommit> commits) {
    String name = decisionName.toString();
    List<PreparedCommit> chosen = findChosen(name).orElseGet(() -> propose(name, commits));
    try {
      chosen.forEach(this::commit);
    } catch (LakestreamException e) {
      if (e.kind() != LakestreamException.Kind.UNAVAILABLE) {
        throw e;
      }
      throw e.kind()
          .error(
              "The job's output is committed, but not all of it is visible yet. Do not run the job again: the materialization job will finish the commit. %s",
              e.getMessage());
    }
    Set<PreparedCommit> committed = new HashSet<>(chosen);
    commits.stream()
        .filter(commit -> !committed.contains(commit))
        .forEach(stagingRecords::abortOutvoted);
  }

  /** Gives up a lineage's undecided transactions from that number on. A restore does this first. */
  public void abortLineage(StreamRef stream, UUID lineage, long fromSequence) {
    stagingRecords
        .list(stream)
        .forEach(
            (commit, staging) -> {
              StagingId id = StagingId.parse(commit.stagingId());
              if (staging.state() == StagingRecords.State.OPEN
                  && id.lineage().equals(lineage)
                  && id.sequence() >= fromSequence) {
                stagingRecords.abortOpen(commit);
              }
            });
  }

  /**
   * Finishes the stream's commits that were decided a while ago by a committer that then stopped,
   * and gives up the writes whose lease has run out.
   */
  public void finishAbandoned(StreamRef stream) {
    long cutOff = storage.now() - ABANDONED_AFTER_MILLIS;
    WriterRecords writers = new WriterRecords(storage, streams);
    // A lineage whose commit is under way: finishing a later one now would overtake it.
    Set<UUID> attended = new HashSet<>();
    stagingRecords
        .list(stream)
        .forEach(
            (commit, staging) -> {
              if (staging.writer() != null) {
                writers.settle(commit, staging.writer());
              } else if (staging.state() != StagingRecords.State.OPEN
                  && staging.state() != StagingRecords.State.ABORTED) {
                UUID lineage = StagingId.parse(commit.stagingId()).lineage();
                if (staging.changedMillis() > cutOff) {
                  attended.add(lineage);
                } else if (!attended.contains(lineage)) {
                  followDecision(commit, staging);
                }
              }
            });
    writers.removeAbandonedSingles();
  }

  private void followDecision(PreparedCommit commit, StagingRecords.Staging staging) {
    if (staging.state() != StagingRecords.State.PLEDGED) {
      commit(commit);
      return;
    }
    findChosen(requireNonNull(staging.decision()))
        .ifPresent(
            chosen -> {
              if (chosen.contains(commit)) {
                commit(commit);
              } else {
                stagingRecords.abortOutvoted(commit);
              }
            });
  }

  private List<PreparedCommit> propose(String name, List<PreparedCommit> commits) {
    // Pledged transactions are safe from a restore's abort, so a decision never names a lost one.
    commits.forEach(commit -> stagingRecords.pledge(commit, name));
    Decision proposal =
        new Decision(WriteRemains.DECISION_MANIFESTS + "/" + name + "_" + storage.newId());
    Manifests.write(storage, proposal.manifest(), new DecisionManifest(commits));
    return chosenBy(
        storage.retrying(() -> decisions.update(key(name), current -> current.orElse(proposal))));
  }

  Optional<String> findChosenManifest(String name) {
    return decisions.find(key(name)).map(decision -> decision.value().manifest());
  }

  private Optional<List<PreparedCommit>> findChosen(String name) {
    return decisions.find(key(name)).map(this::chosenBy);
  }

  private List<PreparedCommit> chosenBy(Documents.Stored<Decision> decision) {
    return Manifests.read(storage, decision.value().manifest(), DecisionManifest.class).commits();
  }

  private static Key key(String name) {
    return Key.of("/lakestream/decisions/" + name);
  }
}
