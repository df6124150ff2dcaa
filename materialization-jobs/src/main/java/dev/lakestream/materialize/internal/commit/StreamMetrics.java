package dev.lakestream.materialize.internal.commit;

import dev.lakestream.internal.compact.Lag;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;

/** One stream's metrics. Safe from any thread. */
final class StreamMetrics {
  final Counter records = new ThreadSafeSimpleCounter();
  final Counter deadLetters = new ThreadSafeSimpleCounter();
  final Counter rawFallbacks = new ThreadSafeSimpleCounter();
  final Counter files = new ThreadSafeSimpleCounter();
  final Counter mergedFiles = new ThreadSafeSimpleCounter();
  final Counter failures = new ThreadSafeSimpleCounter();
  final Counter objectRequests = new ThreadSafeSimpleCounter();
  final Counter metadataRequests = new ThreadSafeSimpleCounter();

  volatile Lag lag = Lag.NONE;
  volatile long commitMillis;
  volatile long tableCommitMillis;

  private final LongSupplier oldestMissingFromTables;

  /** The supplier gives the append time of the oldest compacted record that a table lacks. */
  StreamMetrics(LongSupplier oldestMissingFromTables) {
    this.oldestMissingFromTables = oldestMissingFromTables;
  }

  void registerIn(MetricGroup group) {
    group.counter("records", records);
    group.counter("deadLetters", deadLetters);
    group.counter("rawFallbacks", rawFallbacks);
    group.counter("files", files);
    group.counter("mergedFiles", mergedFiles);
    group.counter("failures", failures);
    group.counter("objectRequests", objectRequests);
    group.counter("metadataRequests", metadataRequests);
    group.gauge("offsetLag", () -> lag.offsets());
    group.gauge("freshnessMillis", this::freshnessMillis);
    group.gauge("commitMillis", () -> commitMillis);
    group.gauge("tableCommitMillis", () -> tableCommitMillis);
  }

  private long freshnessMillis() {
    long oldest = Math.min(lag.oldestMillis(), oldestMissingFromTables.getAsLong());
    return Math.max(0, System.currentTimeMillis() - oldest);
  }
}
