package dev.lakestream.materialize.internal.commit;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;

/** The committer's totals, and a group for each stream that exists. */
public final class JobMetrics {
  private static final String STREAM = "stream";
  private static final int MOST_CLOSED_GROUPS = 1000;

  final Counter records;
  final Counter deadLetters;
  final Counter files;
  final Counter failedCommits;
  final Counter failedCleanings;

  private final MetricGroup parent;
  private final Map<StreamRef, MetricGroup> groups = new HashMap<>();
  private int closedGroups;

  public JobMetrics(MetricGroup parent) {
    this.parent = parent;
    this.records = parent.counter("records", new ThreadSafeSimpleCounter());
    this.deadLetters = parent.counter("deadLetters", new ThreadSafeSimpleCounter());
    this.files = parent.counter("files", new ThreadSafeSimpleCounter());
    this.failedCommits = parent.counter("failedCommits", new ThreadSafeSimpleCounter());
    this.failedCleanings = parent.counter("failedCleanings", new ThreadSafeSimpleCounter());
  }

  /** Reports these streams and no others. For one thread. */
  void show(Map<StreamRef, StreamMetrics> streams) {
    for (StreamRef stream : List.copyOf(groups.keySet())) {
      if (!streams.containsKey(stream)) {
        close(Objects.requireNonNull(groups.remove(stream)));
        closedGroups++;
      }
    }
    if (closedGroups > MOST_CLOSED_GROUPS) {
      // Flink keeps a closed group's shell until its parent is closed.
      close(parent.addGroup(STREAM));
      groups.clear();
      closedGroups = 0;
    }
    streams.forEach(
        (stream, metrics) -> {
          if (!groups.containsKey(stream)) {
            MetricGroup group = parent.addGroup(STREAM, stream.id().toString());
            metrics.registerIn(group);
            groups.put(stream, group);
          }
        });
  }

  /** Flink's public interface has no way to remove a metric. */
  public static void close(MetricGroup group) {
    if (group instanceof AbstractMetricGroup<?> registered) {
      registered.close();
    }
  }
}
