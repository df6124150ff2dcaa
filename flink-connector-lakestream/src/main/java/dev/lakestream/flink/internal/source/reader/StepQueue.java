package dev.lakestream.flink.internal.source.reader;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds what was fetched until it may be emitted. A split that watermark alignment pauses stops at
 * that very record, not at the end of what was fetched, which may be hours of event time later.
 */
final class StepQueue<T> {
  // A paused split may hold a few batches and an open file. Any more are read again on resuming.
  private static final int MOST_PARKED = 16;

  private final PartitionFetcher<T> fetcher;
  private final Deque<SplitProgress<T>> emitting = new ArrayDeque<>();
  private final Set<SplitProgress<T>> parked = new HashSet<>();
  private final Set<SplitProgress<T>> unsettled = new LinkedHashSet<>();

  StepQueue(PartitionFetcher<T> fetcher) {
    this.fetcher = fetcher;
  }

  void start(List<SplitProgress<T>> splits) {
    fetcher.add(splits.stream().map(StepQueue::newScan).toList());
  }

  /** Takes effect at the next {@link #peek()}: Flink calls this in the middle of an emit. */
  void setPaused(SplitProgress<T> split, boolean paused) {
    split.setPaused(paused);
    unsettled.add(split);
  }

  void add(SplitProgress<T> split, Step<T> step) {
    if (step.scan == split.scan) {
      if (split.steps.isEmpty() && !split.isPaused()) {
        emitting.add(split);
      }
      split.steps.add(step);
    }
  }

  /** The split whose first step is to be emitted now. */
  @Nullable SplitProgress<T> peek() {
    if (!unsettled.isEmpty()) {
      unsettled.forEach(this::settle);
      unsettled.clear();
    }
    return emitting.peek();
  }

  /** Drops that step. */
  void pop() {
    SplitProgress<T> split = emitting.element();
    if (split.steps.remove().last) {
      parked.remove(split);
      unsettled.remove(split);
    }
    if (split.steps.isEmpty()) {
      emitting.remove();
    }
  }

  private void settle(SplitProgress<T> split) {
    emitting.remove(split);
    if (split.isPaused()) {
      park(split);
      return;
    }
    if (split.scan == null) {
      fetcher.addAgain(newScan(split));
    } else if (parked.remove(split)) {
      fetcher.resume(split.id);
    }
    if (!split.steps.isEmpty()) {
      emitting.add(split);
    }
  }

  private void park(SplitProgress<T> split) {
    if (split.scan == null || parked.contains(split)) {
      return;
    }
    if (parked.size() < MOST_PARKED) {
      parked.add(split);
      fetcher.pause(split.id);
    } else {
      split.scan = null;
      split.steps.clear();
      fetcher.remove(split.id);
    }
  }

  private static Step.Scan newScan(SplitProgress<?> split) {
    Step.Scan scan = new Step.Scan(split.snapshot());
    split.scan = scan;
    return scan;
  }
}
