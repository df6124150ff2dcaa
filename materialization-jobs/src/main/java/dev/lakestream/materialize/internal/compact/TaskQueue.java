package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The tasks that wait for a reader. Streams take turns, so a backlog delays another stream by one
 * task at most. Fresh data goes first, but merges get every fourth turn. For one thread.
 */
final class TaskQueue {
  private static final int COMPACTIONS_PER_MERGE = 3;

  // In the order of their turns.
  private final Map<StreamRef, Deque<TaskSplit>> compactions = new LinkedHashMap<>();
  private final Map<StreamRef, Deque<TaskSplit>> merges = new LinkedHashMap<>();
  private int compactionsSinceMerge;

  void add(TaskSplit task) {
    (task.merge() == null ? compactions : merges)
        .computeIfAbsent(task.stream(), first -> new ArrayDeque<>())
        .add(task);
  }

  boolean isEmpty() {
    return compactions.isEmpty() && merges.isEmpty();
  }

  /** There must be one. */
  TaskSplit remove() {
    if (merges.isEmpty()) {
      return next(compactions);
    }
    if (compactions.isEmpty() || compactionsSinceMerge == COMPACTIONS_PER_MERGE) {
      compactionsSinceMerge = 0;
      return next(merges);
    }
    compactionsSinceMerge++;
    return next(compactions);
  }

  private static TaskSplit next(Map<StreamRef, Deque<TaskSplit>> byStream) {
    StreamRef stream = byStream.keySet().iterator().next();
    Deque<TaskSplit> tasks = Objects.requireNonNull(byStream.remove(stream));
    TaskSplit task = tasks.remove();
    if (!tasks.isEmpty()) {
      byStream.put(stream, tasks);
    }
    return task;
  }

  void removeCompactions(StreamRef stream, int partition) {
    compactions.computeIfPresent(
        stream,
        (same, tasks) -> {
          tasks.removeIf(
              task -> Objects.requireNonNull(task.compaction()).partition() == partition);
          return tasks.isEmpty() ? null : tasks;
        });
  }
}
