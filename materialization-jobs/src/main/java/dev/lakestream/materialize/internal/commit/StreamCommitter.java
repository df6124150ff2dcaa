package dev.lakestream.materialize.internal.commit;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.Lag;
import dev.lakestream.internal.compact.LastErrors.Step;
import dev.lakestream.internal.compact.Materializer;
import dev.lakestream.internal.journal.Change;
import dev.lakestream.internal.journal.IndexFollower;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.CountedStores;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.table.TableFormat;
import dev.lakestream.internal.transaction.Transactions;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.materialize.internal.compact.TaskResult;
import dev.lakestream.materialize.internal.run.Chore;
import dev.lakestream.materialize.internal.run.Chores;
import dev.lakestream.materialize.internal.run.JournalTail;
import dev.lakestream.materialize.internal.run.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Commits one stream's results and keeps it in good order. Its commits, its upkeep and each of its
 * table formats are chores that fail, wait and recover apart.
 */
final class StreamCommitter {
  private static final long LONGEST_UPKEEP_PAUSE_MILLIS = Duration.ofMinutes(1).toMillis();

  /** A stream with no retention option still has old appends to forget, and trims to act on. */
  private static final long RETENTION_PAUSE_MILLIS = Duration.ofMinutes(15).toMillis();

  private final Warehouse warehouse;
  private final StreamRef ref;
  private final Chores chores;
  private final JobMetrics totals;
  private final List<Table> tables = new CopyOnWriteArrayList<>();
  private final StreamMetrics metrics = new StreamMetrics(this::oldestMissingFromTables);
  private final Storage storage;
  private final Journal journal;

  /** It leaves the tables to their own chores. */
  private final Materializer materializer;

  private final Chore commit;
  private final Chore upkeep;
  private final Set<CompactedRange> ranges = ConcurrentHashMap.newKeySet();
  private final Set<Removal> merges = ConcurrentHashMap.newKeySet();
  private long upkeptMillis;
  private long retainedMillis;

  private record Table(TableUpdater updater, Chore chore) {}

  StreamCommitter(Warehouse warehouse, StreamRef ref, Chores chores, JobMetrics totals) {
    this.warehouse = warehouse;
    this.ref = ref;
    this.chores = chores;
    this.totals = totals;
    this.storage =
        CountedStores.of(
            warehouse.storage(), metrics.objectRequests::inc, metrics.metadataRequests::inc);
    this.journal = new Journal(storage, ref);
    this.materializer = new Materializer(storage, List.of(new IndexFollower(storage)));
    this.commit = chores.create(warehouse, ref, Step.COMMIT, this::commit, this::countFailedCommit);
    this.upkeep = chores.create(warehouse, ref, Step.UPKEEP, this::upkeep, metrics.failures::inc);
    for (TableFormat format : warehouse.tables().formats()) {
      TableUpdater updater = new TableUpdater(storage, journal, format, metrics);
      Step step = Step.of(format.kind());
      tables.add(
          new Table(
              updater,
              chores.create(warehouse, ref, step, updater::update, this::countFailedCommit)));
    }
  }

  StreamMetrics metrics() {
    return metrics;
  }

  /** The result is offered to the journal until it is taken or outdated. */
  void add(TaskResult result) {
    ranges.addAll(result.ranges());
    merges.addAll(result.merges());
    metrics.failures.inc(result.failed() ? 1 : 0);
    metrics.objectRequests.inc(result.objectRequests());
    metrics.metadataRequests.inc(result.metadataRequests());
  }

  boolean hasResults() {
    return !ranges.isEmpty() || !merges.isEmpty();
  }

  void requestCommit() {
    if (hasResults()) {
      commit.request();
    }
  }

  void retryFailures() {
    commit.startIfDue();
    upkeep.startIfDue();
    tables.forEach(table -> table.chore.startIfDue());
  }

  /** For one thread. */
  void requestUpkeepIfDue(StreamDescriptor stream) {
    long pause =
        Math.min(stream.option(StreamOptions.FRESHNESS).toMillis(), LONGEST_UPKEEP_PAUSE_MILLIS);
    if (storage.now() - upkeptMillis >= pause) {
      upkeptMillis = storage.now();
      // Another job may have committed what these results waited for, or stopped before the tables.
      requestCommit();
      requestTables(stream);
      upkeep.request();
    }
  }

  private void commit(StreamDescriptor stream) {
    if (!hasResults()) {
      // The attempt before may have failed after the journal took them.
      materializer.catchUp(stream);
      return;
    }
    Set<CompactedRange> offered = Set.copyOf(ranges);
    List<Removal> merged = List.copyOf(merges);
    long start = storage.now();
    JournalTail tail = JournalTail.fromNow(storage, journal);
    try {
      Set<CompactedRange> early = Set.copyOf(materializer.commit(stream, offered));
      offered.stream().filter(range -> !early.contains(range)).forEach(ranges::remove);
      if (!merged.isEmpty()) {
        materializer.commitMerges(stream, merged);
        merged.forEach(merges::remove);
      }
      metrics.commitMillis = storage.now() - start;
    } finally {
      // Only the journal knows which were taken, and it may have them though the index failed.
      tail.poll().forEach(change -> count(stream, change, offered, merged));
      requestTables(stream);
    }
    measure(stream);
  }

  private void count(
      StreamDescriptor stream, Change change, Set<CompactedRange> offered, List<Removal> merged) {
    for (CompactedRange range : change.added()) {
      if (offered.contains(range)) {
        Stream.of(metrics.records, totals.records)
            .forEach(counter -> counter.inc(range.rowCount()));
        Stream.of(metrics.deadLetters, totals.deadLetters)
            .forEach(counter -> counter.inc(range.deadLetterCount()));
        Stream.of(metrics.files, totals.files)
            .forEach(counter -> counter.inc(range.files().size()));
        metrics.rawFallbacks.inc(range.rawCount());
        enabledTables(stream)
            .forEach(table -> table.updater.onCompacted(range.firstAppendMillis()));
      }
    }
    merged.stream()
        .filter(merge -> change.added().contains(merge.added()))
        .forEach(merge -> metrics.mergedFiles.inc(Tally.of(merge.removed()).files()));
  }

  private void countFailedCommit() {
    metrics.failures.inc();
    totals.failedCommits.inc();
  }

  private void upkeep(StreamDescriptor stream) {
    measure(stream);
    boolean expires =
        Stream.of(
                StreamOptions.RETENTION,
                StreamOptions.RETENTION_BYTES,
                StreamOptions.TABLE_RETENTION)
            .anyMatch(option -> stream.options().containsKey(option.key()));
    new IndexFollower(storage).follow(stream, journal, storage.retrying(journal::fetchLast));
    new Transactions(storage, warehouse.streams()).finishAbandoned(ref);
    if (expires || storage.now() - retainedMillis >= RETENTION_PAUSE_MILLIS) {
      materializer.applyRetention(stream);
      retainedMillis = storage.now();
      requestTables(stream);
    }
  }

  private void measure(StreamDescriptor stream) {
    metrics.lag = Lag.fetch(storage, stream, storage.retrying(journal::fetchLast));
  }

  private Stream<Table> enabledTables(StreamDescriptor stream) {
    return tables.stream().filter(table -> table.updater.isEnabled(stream));
  }

  private void requestTables(StreamDescriptor stream) {
    enabledTables(stream).forEach(table -> table.chore.request());
  }

  private long oldestMissingFromTables() {
    return tables.stream()
        .mapToLong(table -> table.updater.oldestMissingMillis())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /**
   * Does all that is left, on the calling thread, and returns the first failure.
   *
   * @param complete writes the files that no task has; it is given a materializer for that
   */
  Optional<RuntimeException> finish(BiConsumer<Materializer, StreamDescriptor> complete) {
    List<Chore> steps = new ArrayList<>();
    steps.add(commit);
    steps.add(
        chores.create(
            warehouse,
            ref,
            Step.TASK,
            stream -> complete.accept(materializer, stream),
            metrics.failures::inc));
    steps.add(upkeep);
    tables.forEach(table -> steps.add(table.chore));
    List<RuntimeException> failures = new ArrayList<>();
    steps.forEach(step -> step.runNow().ifPresent(failures::add));
    return failures.stream().findFirst();
  }
}
