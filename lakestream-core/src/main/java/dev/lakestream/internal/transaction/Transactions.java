package dev.lakestream.internal.transaction;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.store.Storage;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Commits and gives up what {@link StagedWriter}s prepared. Every method is safe to repeat, and to
 * run in several processes at once. Nothing that a checkpoint can hold ever times out.
 */
public final class Transactions {
  // Finishing beside a live committer is safe, but leaves void offsets behind.
  static final long ABANDONED_AFTER_MILLIS = Duration.ofMinutes(1).toMillis();
  // A decision follows its pledges within seconds, and each new try renews them.
  private static final long UNDECIDED_AFTER_MILLIS = Duration.ofHours(1).toMillis();

  private final Storage storage;
  private final Streams streams;
  private final StagingRecords stagingRecords;
  private final Decisions decisions;

  public Transactions(Storage storage, Streams streams) {
    this.storage = storage;
    this.streams = streams;
    this.stagingRecords = new StagingRecords(storage);
    this.decisions = new Decisions(storage);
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
    StreamDescriptor stream = storage.retrying(() -> streams.load(commit.stream()));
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
    List<PreparedCommit> chosen;
    try {
      chosen = decisions.propose(decisionName.toString(), commits);
    } catch (LakestreamException e) {
      throw explained(
          e,
          "The job's output may or may not be committed. If it is, the materialization job will make all of it visible; look before you run the job again.");
    }
    try {
      chosen.forEach(this::commit);
    } catch (LakestreamException e) {
      throw explained(
          e,
          "The job's output is committed, but not all of it is visible yet. Do not run the job again: the materialization job will finish the commit.");
    }
    Set<PreparedCommit> committed = new HashSet<>(chosen);
    commits.stream()
        .filter(commit -> !committed.contains(commit))
        .forEach(stagingRecords::abortOutvoted);
  }

  private static LakestreamException explained(LakestreamException failure, String outcome) {
    return failure.kind() == LakestreamException.Kind.UNAVAILABLE
        ? failure.kind().error(failure, "%s %s", outcome, failure.getMessage())
        : failure;
  }

  /**
   * The undecided transactions that earlier attempts began after the states that a writer is
   * restored from. The writer asks before it writes, and must not abort them itself: it may have
   * been paused and replaced, and these may be its successor's. It hands them to {@link #giveUp} by
   * way of its next checkpoint.
   *
   * @param nextSequences each state's lineage, and its first number that the state does not cover
   */
  public List<PreparedCommit> findSuperseded(StreamRef stream, Map<UUID, Long> nextSequences) {
    return storage.retrying(() -> stagingRecords.list(stream)).entrySet().stream()
        .filter(entry -> entry.getValue().state() == StagingRecords.State.OPEN)
        .map(Map.Entry::getKey)
        .filter(
            commit -> {
              StagingId id = StagingId.parse(commit.stagingId());
              return id.sequence() >= nextSequences.getOrDefault(id.lineage(), Long.MAX_VALUE);
            })
        .toList();
  }

  /**
   * Aborts what {@link #findSuperseded} found, once a checkpoint of the writer that asked is
   * complete, or {@link #commitOnce} has returned for its job. A complete checkpoint proves that
   * the writer had no successor when it asked; after a decision, all that counts is pledged. So
   * this is safe however late it runs.
   */
  public void giveUp(PreparedCommit superseded) {
    stagingRecords.abortOpen(superseded);
  }

  /**
   * Finishes the stream's commits that were decided a while ago by a committer that then stopped,
   * and gives up the writes whose lease has run out, or whose decision never came.
   */
  public void finishAbandoned(StreamRef stream) {
    long cutOff = storage.now() - ABANDONED_AFTER_MILLIS;
    WriterRecords writers = new WriterRecords(storage, streams);
    // A lineage whose commit is under way is left to its committer.
    Set<UUID> attended = new HashSet<>();
    stagingRecords
        .list(stream)
        .forEach(
            (commit, staging) -> {
              if (staging.writer() != null) {
                writers.settle(commit, staging.writer());
              } else if (staging.state() != StagingRecords.State.OPEN
                  && staging.state() != StagingRecords.State.ABORTED) {
                UUID lineage = lineageOf(commit);
                if (staging.changedMillis() > cutOff) {
                  attended.add(lineage);
                } else if (!attended.contains(lineage)) {
                  followDecision(commit, staging);
                }
              }
            });
  }

  private void followDecision(PreparedCommit commit, StagingRecords.Staging staging) {
    if (staging.state() == StagingRecords.State.FINISHED) {
      // Clears the mark, unless it was the first step of an opening and that has gone on.
      stagingRecords.hasEnded(commit);
      return;
    }
    if (staging.state() == StagingRecords.State.DECIDED) {
      commit(commit);
      return;
    }
    Optional<List<PreparedCommit>> chosen =
        decisions.findChosen(requireNonNull(staging.decision()));
    if (chosen.isEmpty()) {
      if (storage.now() - staging.changedMillis() >= UNDECIDED_AFTER_MILLIS) {
        decisions.withdraw(commit);
      }
    } else if (chosen.get().contains(commit)) {
      // The listing may have shown the writer's earlier transactions before they were pledged.
      chosen.get().subList(0, chosen.get().indexOf(commit) + 1).stream()
          .filter(earlier -> earlier.stream().equals(commit.stream()))
          .filter(earlier -> lineageOf(earlier).equals(lineageOf(commit)))
          .forEach(this::commit);
    } else {
      stagingRecords.abortOutvoted(commit);
    }
  }

  private static UUID lineageOf(PreparedCommit commit) {
    return StagingId.parse(commit.stagingId()).lineage();
  }
}
