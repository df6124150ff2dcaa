package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.compact.CompactionPlanner;
import dev.lakestream.internal.compact.CompactionTask;
import dev.lakestream.internal.compact.MergePlanner;
import dev.lakestream.internal.compact.MergeTask;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.internal.journal.JournalEntry;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.materialize.internal.run.Backoff;
import dev.lakestream.materialize.internal.run.ErrorReport;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans one stream's tasks, and watches each until the journal has no more use for it. A task that
 * failed, or whose files a sweep has barred, is handed out again. Only {@link #onEnded} is safe
 * from any thread.
 */
public final class StreamPlan {
  private static final int MOST_MERGES = 16;
  // Merges fall due by time too, once a stream has gone quiet.
  private static final int FRESHNESSES_PER_MERGE_PLAN = 5;

  private final Storage storage;
  private final Journal journal;
  private final CompactionPlanner compactions;
  private final MergePlanner merges;
  private final ErrorReport taskErrors;
  private final Consumer<TaskSplit> handOut;
  private final Queue<TaskSplit.Ended> ended = new ConcurrentLinkedQueue<>();
  private final Map<String, Task> tasks = new LinkedHashMap<>();
  private long mergesPlannedAt = -1;
  private long mergesPlannedMillis;

  private static final class Task {
    final TaskSplit split;
    boolean underWay = true;
    Backoff backoff = Backoff.NONE;

    /** Of its last attempt. */
    TaskSplit.@Nullable Ended end;

    Task(TaskSplit split) {
      this.split = split;
    }
  }

  public StreamPlan(
      Storage storage, StreamRef stream, ErrorReport taskErrors, Consumer<TaskSplit> handOut) {
    this.storage = storage;
    this.journal = new Journal(storage, stream);
    this.compactions = new CompactionPlanner(storage);
    this.merges = new MergePlanner(storage);
    this.taskErrors = taskErrors;
    this.handOut = handOut;
  }

  void onEnded(TaskSplit.Ended end) {
    ended.add(end);
  }

  public void plan(StreamDescriptor stream) {
    JournalEntry last = storage.retrying(journal::fetchLast);
    Optional<String> newError = noteEnds();
    tasks.values().removeIf(task -> !task.underWay && isObsolete(stream, task.split, last));
    if (newError.isPresent() || tasks.values().stream().noneMatch(StreamPlan::hasFailed)) {
      taskErrors.update(newError);
    }
    for (Task task : tasks.values()) {
      if (!task.underWay && isLost(task, last)) {
        task.underWay = true;
        handOut.accept(task.split);
      }
    }
    storage
        .retrying(() -> compactions.planDue(stream, last))
        .forEach(task -> add(TaskSplit.of(task)));
    long quietMillis = (storage.now() - mergesPlannedMillis) / FRESHNESSES_PER_MERGE_PLAN;
    if (last.position() != mergesPlannedAt
        || quietMillis >= stream.option(StreamOptions.FRESHNESS).toMillis()) {
      planMerges(stream);
      mergesPlannedAt = last.position();
      mergesPlannedMillis = storage.now();
    }
  }

  /** Returns the latest error among them. */
  private Optional<String> noteEnds() {
    String error = null;
    for (TaskSplit.Ended end = ended.poll(); end != null; end = ended.poll()) {
      Task task = tasks.get(end.splitId());
      if (task != null) {
        task.underWay = false;
        task.end = end;
        task.backoff =
            end.begunMillis() == null ? task.backoff.afterFailure(storage.now()) : Backoff.NONE;
        error = end.error() == null ? error : end.error();
      }
    }
    return Optional.ofNullable(error);
  }

  private static boolean hasFailed(Task task) {
    return task.end != null && task.end.error() != null;
  }

  /** Whether the journal has taken it, or something that rules it out. */
  private boolean isObsolete(StreamDescriptor stream, TaskSplit split, JournalEntry last) {
    CompactionTask compaction = split.compaction();
    if (compaction != null) {
      return last.compactedOffset(stream.log(compaction.partition()).logId()) > compaction.from();
    }
    List<CompactedRange> ranges = Objects.requireNonNull(split.merge()).ranges();
    CompactedRange first = ranges.get(0);
    return last.tableStart(first.logId()) > first.startOffset()
        || !new LogIndex(storage, stream.log(first.partition()))
            .records(first.startOffset(), ranges.get(ranges.size() - 1).endOffset())
            .flatMap(record -> Stream.ofNullable(record.compacted()))
            .map(CompactedExtras::range)
            .toList()
            .equals(ranges);
  }

  private boolean isLost(Task task, JournalEntry last) {
    Long begunMillis = Objects.requireNonNull(task.end).begunMillis();
    return begunMillis == null
        ? task.backoff.isOver(storage.now())
        : begunMillis < last.sweptBeforeMillis();
  }

  private void planMerges(StreamDescriptor stream) {
    List<MergeTask> open =
        tasks.values().stream().flatMap(task -> Stream.ofNullable(task.split.merge())).toList();
    Set<CompactedRange> taken = new HashSet<>();
    open.forEach(merge -> taken.addAll(merge.ranges()));
    storage.retrying(() -> merges.plan(stream)).stream()
        .filter(merge -> merge.ranges().stream().noneMatch(taken::contains))
        .limit(MOST_MERGES - open.size())
        .forEach(merge -> add(TaskSplit.of(merge)));
  }

  private void add(TaskSplit split) {
    tasks.put(split.splitId(), new Task(split));
    handOut.accept(split);
  }
}
