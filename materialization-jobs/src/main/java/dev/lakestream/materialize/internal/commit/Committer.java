package dev.lakestream.materialize.internal.commit;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.LastErrors;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.materialize.internal.compact.TaskResult;
import dev.lakestream.materialize.internal.run.Attempts;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.materialize.internal.run.Scope;
import dev.lakestream.materialize.internal.run.StreamListing;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Gives each of the job's streams a committer, and waits for none of them. For one thread. */
public final class Committer {
  /** A stale listing can lack a stream, so its results are kept for this long. */
  private static final long UNLISTED_MILLIS = Duration.ofMinutes(1).toMillis();

  private final Scope scope;
  private final Chores chores;
  private final JobMetrics metrics;
  private final StreamListing listing;
  private final Map<StreamRef, StreamCommitter> streams = new HashMap<>();
  private final Map<StreamRef, Long> unlistedSince = new HashMap<>();

  /** Writing a file takes much memory, so few streams at a time do it here. */
  private final Semaphore writers = new Semaphore(2);

  public Committer(Scope scope, Chores chores, JobMetrics metrics) {
    this.scope = scope;
    this.chores = chores;
    this.metrics = metrics;
    this.listing = new StreamListing(scope);
  }

  /** Starts to commit the results, and returns how many streams they are of. */
  int commit(Warehouse warehouse, List<TaskResult> results) {
    Set<StreamCommitter> touched = add(warehouse, results);
    touched.forEach(StreamCommitter::requestCommit);
    return touched.size();
  }

  /** Starts what is due. Call it every second or so. */
  void tick(Warehouse warehouse) {
    chores.replaceSlowThreads();
    listing.poll(warehouse).ifPresent(found -> track(warehouse, found));
    streams.values().forEach(StreamCommitter::retryFailures);
  }

  private void track(Warehouse warehouse, List<StreamDescriptor> found) {
    Map<StreamRef, StreamMetrics> listed = new HashMap<>();
    for (StreamDescriptor stream : found) {
      StreamCommitter committer = committerOf(warehouse, stream.ref());
      listed.put(stream.ref(), committer.metrics());
      if (scope instanceof Scope.Matching) {
        committer.requestUpkeepIfDue(stream);
      }
    }
    metrics.show(listed);
    long now = warehouse.storage().now();
    unlistedSince
        .keySet()
        .removeIf(stream -> listed.containsKey(stream) || !streams.containsKey(stream));
    streams
        .keySet()
        .removeIf(
            stream ->
                !listed.containsKey(stream)
                    && now - unlistedSince.computeIfAbsent(stream, first -> now) > UNLISTED_MILLIS);
  }

  /**
   * Commits the last results. For a backlog, it also makes sure that all of it is compacted, merged
   * and in the tables.
   *
   * @return what kept any streams from that, once all have been tried
   */
  public CompletableFuture<Optional<LakestreamException>> finish(
      Warehouse warehouse, List<TaskResult> results) {
    add(warehouse, results);
    Map<StreamId, CompletableFuture<Optional<RuntimeException>>> outcomes = new LinkedHashMap<>();
    for (StreamDescriptor stream : scope.find(warehouse)) {
      StreamCommitter committer = committerOf(warehouse, stream.ref());
      outcomes.put(
          stream.id(),
          CompletableFuture.supplyAsync(
              () ->
                  committer.finish(
                      (materializer, current) -> complete(warehouse, materializer, current)),
              chores.executor(LastErrors.Step.TASK)));
    }
    return CompletableFuture.allOf(outcomes.values().toArray(CompletableFuture[]::new))
        .thenApply(done -> combine(outcomes));
  }

  private void complete(Warehouse warehouse, Materializer materializer, StreamDescriptor stream) {
    if (scope instanceof Scope.Backlog backlog) {
      try {
        writers.acquire();
      } catch (InterruptedException e) {
        throw Futures.interrupted(e);
      }
      try {
        if (!backlog.isCompacted(warehouse, stream)) {
          // A task failed, or another job cut a log differently and so outdated ours.
          materializer.compactAll(stream);
        }
        materializer.mergeAll(stream);
      } finally {
        writers.release();
      }
      new LastErrors(warehouse.storage()).clear(stream.ref(), LastErrors.Step.PLAN);
    }
  }

  private Set<StreamCommitter> add(Warehouse warehouse, List<TaskResult> results) {
    Set<StreamCommitter> touched = new LinkedHashSet<>();
    for (TaskResult result : results) {
      StreamCommitter committer = committerOf(warehouse, result.stream());
      committer.add(result);
      touched.add(committer);
    }
    return touched;
  }

  private StreamCommitter committerOf(Warehouse warehouse, StreamRef stream) {
    return streams.computeIfAbsent(
        stream, ref -> new StreamCommitter(warehouse, ref, chores, metrics));
  }

  private static Optional<LakestreamException> combine(
      Map<StreamId, CompletableFuture<Optional<RuntimeException>>> outcomes) {
    Map<StreamId, RuntimeException> failures = new LinkedHashMap<>();
    outcomes.forEach((stream, outcome) -> outcome.join().ifPresent(e -> failures.put(stream, e)));
    StringJoiner message = new StringJoiner(" ");
    failures.forEach(
        (stream, failure) ->
            message.add("Cannot materialize stream " + stream + ". " + Attempts.describe(failure)));
    return failures.values().stream()
        .findFirst()
        .map(first -> Attempts.kindOf(first).error(first, "%s", message));
  }
}
