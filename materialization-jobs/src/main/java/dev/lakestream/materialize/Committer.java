package dev.lakestream.materialize;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;

/** Offers ranges to their streams' journals until each is taken or outdated. For one thread. */
final class Committer {
  private final Map<StreamRef, Pending> pending = new LinkedHashMap<>();
  private final Counter records;
  private final Counter deadLetters;
  private final Counter files;
  private final Counter failedCommits;

  private static final class Pending {
    final Set<CompactedRange> ranges = new LinkedHashSet<>();
    Backoff backoff = Backoff.NONE;
  }

  Committer(MetricGroup metrics) {
    this.records = metrics.counter("records", new ThreadSafeSimpleCounter());
    this.deadLetters = metrics.counter("deadLetters", new ThreadSafeSimpleCounter());
    this.files = metrics.counter("files", new ThreadSafeSimpleCounter());
    this.failedCommits = metrics.counter("failedCommits", new ThreadSafeSimpleCounter());
  }

  /** Commits these results and any that still wait. Returns how many streams still have some. */
  int commit(Warehouse warehouse, List<TaskResult> results) {
    add(results);
    for (StreamRef ref : List.copyOf(pending.keySet())) {
      Pending waiting = requireNonNull(pending.get(ref));
      if (Worker.isCancelled() || !waiting.backoff.isOver(warehouse.storage().now())) {
        continue;
      }
      List<CompactedRange> early = new ArrayList<>();
      if (Attempts.runOrWarn(
          warehouse, ref, stream -> early.addAll(offer(warehouse, stream, waiting.ranges)))) {
        pending.remove(ref);
        add(early.isEmpty() ? List.of() : List.of(new TaskResult(ref, early)));
      } else {
        failedCommits.inc();
        waiting.backoff = waiting.backoff.afterFailure(warehouse.storage().now());
      }
    }
    return pending.size();
  }

  /**
   * Commits the last results, and makes sure that the whole backlog is in the journals and tables.
   *
   * @return what kept any streams from that, once all have been tried
   */
  Optional<LakestreamException> finish(
      Warehouse warehouse, List<TaskResult> results, Scope.Backlog backlog) {
    add(results);
    Map<StreamId, RuntimeException> failures = new LinkedHashMap<>();
    for (StreamRef ref : backlog.streams()) {
      Pending waiting = Objects.requireNonNullElseGet(pending.remove(ref), Pending::new);
      Attempts.run(
              warehouse,
              ref,
              stream -> {
                offer(warehouse, stream, waiting.ranges);
                if (!backlog.isCompacted(warehouse, stream)) {
                  // A task failed, or another job cut a log differently and so outdated ours.
                  warehouse.materializer().compactAll(stream);
                }
                // Another job may have reached the ends, but not yet the tables.
                warehouse.materializer().catchUp(stream);
              })
          .ifPresent(failure -> failures.put(ref.id(), failure));
    }
    return failures.isEmpty() ? Optional.empty() : Optional.of(combine(failures));
  }

  private void add(List<TaskResult> results) {
    for (TaskResult result : results) {
      pending.computeIfAbsent(result.stream(), ref -> new Pending()).ranges.addAll(result.ranges());
    }
  }

  /** Returns the ranges that came too early. */
  private List<CompactedRange> offer(
      Warehouse warehouse, StreamDescriptor stream, Set<CompactedRange> ranges) {
    JournalTail tail = JournalTail.fromNow(warehouse.storage(), stream.ref());
    try {
      return warehouse.materializer().commit(stream, ranges);
    } finally {
      // Only the journal knows which were taken, and it may have them though a table failed.
      Tally taken =
          Tally.of(tail.poll().stream().flatMap(List::stream).filter(ranges::contains).toList());
      records.inc(taken.records());
      deadLetters.inc(taken.deadLetters());
      files.inc(taken.files());
    }
  }

  private static LakestreamException combine(Map<StreamId, RuntimeException> failures) {
    StringJoiner message = new StringJoiner(" ");
    failures.forEach(
        (stream, failure) ->
            message.add("Cannot materialize stream " + stream + ". " + Attempts.describe(failure)));
    RuntimeException first = failures.values().iterator().next();
    LakestreamException.Kind kind =
        first instanceof LakestreamException known
            ? known.kind()
            : LakestreamException.Kind.UNAVAILABLE;
    return kind.error(first, "%s", message);
  }
}
