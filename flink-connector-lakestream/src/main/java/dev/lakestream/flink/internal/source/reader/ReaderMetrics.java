package dev.lakestream.flink.internal.source.reader;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.store.Storage;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.jspecify.annotations.Nullable;

/** A reader's metrics: Flink's standard ones for sources, and ours. */
final class ReaderMetrics {
  private static final long UNDEFINED = -1;

  final Counter recordsIn;
  final Counter bytesIn;
  final Counter errors;
  final Counter deadLetters;
  final Counter skippedOffsets;
  final Counter prunedOffsets;

  private final SourceReaderMetricGroup group;
  // By name, so that the successor of a dropped stream takes over its gauges.
  private final Map<String, AtomicReference<SplitProgress<?>>> partitions = new HashMap<>();
  private volatile long fetchLag = UNDEFINED;

  /** {@code splits} is a live view that is safe from any thread. */
  ReaderMetrics(
      SourceReaderMetricGroup group,
      Storage storage,
      Collection<? extends SplitProgress<?>> splits) {
    this.group = group;
    this.recordsIn = group.getIOMetricGroup().getNumRecordsInCounter();
    this.bytesIn = group.getIOMetricGroup().getNumBytesInCounter();
    this.errors = group.getNumRecordsInErrorsCounter();
    this.deadLetters = group.counter("numDeadLetters", new ThreadSafeSimpleCounter());
    this.skippedOffsets = group.counter("numOffsetsSkipped", new ThreadSafeSimpleCounter());
    this.prunedOffsets = group.counter("numOffsetsPruned", new ThreadSafeSimpleCounter());
    group.gauge("numStoreRetries", storage.objects()::retries);
    group.gauge("currentFetchEventTimeLag", () -> fetchLag);
    group.setPendingRecordsGauge(
        () -> splits.stream().mapToLong(SplitProgress::pendingRecords).sum());
    group.setPendingBytesGauge(() -> splits.stream().mapToLong(SplitProgress::pendingBytes).sum());
  }

  void setFetchLag(long millis) {
    fetchLag = millis;
  }

  void addPartition(SplitProgress<?> split, @Nullable CursorCommitter cursor) {
    LogRef log = split.snapshot().log();
    AtomicReference<SplitProgress<?>> shown = new AtomicReference<>(split);
    AtomicReference<SplitProgress<?>> earlier = partitions.putIfAbsent(log.toString(), shown);
    if (earlier != null) {
      earlier.updateAndGet(other -> other.snapshot().log().logId() < log.logId() ? split : other);
      return;
    }
    MetricGroup partition =
        group
            .addGroup("stream", log.stream().toString())
            .addGroup("partition", Integer.toString(log.partition()));
    partition.gauge("currentOffset", () -> Objects.requireNonNull(shown.get()).offset());
    if (cursor != null) {
      partition.gauge(
          "committedOffset",
          () -> cursor.committedOffset(Objects.requireNonNull(shown.get()).snapshot().log()));
    }
  }
}
