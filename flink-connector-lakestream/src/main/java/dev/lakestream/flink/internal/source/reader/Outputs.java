package dev.lakestream.flink.internal.source.reader;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/**
 * Flink's outputs for a reader's splits. It counts what is emitted, and decides what may go idle.
 */
final class Outputs<T> {
  private final ReaderOutput<T> main;
  private final boolean batch;
  private final @Nullable IdlenessControls controls;
  private final Map<String, OfSplit> splits = new HashMap<>();
  private @Nullable OfSplit lastUsed;
  private long elements;
  private long lastTimestamp = TimestampAssigner.NO_TIMESTAMP;

  Outputs(ReaderOutput<T> main) {
    this.main = main;
    // The one sign of the runtime mode that a source gets. To take batch for streaming is harmless.
    this.batch = main.getClass().getName().contains(".NoOpTimestampsAndWatermarks$");
    this.controls = batch ? null : IdlenessControls.of(main).orElse(null);
    if (controls != null) {
      // Splits with backlog may be on their way.
      controls.allSplits().markActive();
    }
  }

  boolean isBatch() {
    return batch;
  }

  long elements() {
    return elements;
  }

  /** The record timestamp of the last element, or {@link TimestampAssigner#NO_TIMESTAMP}. */
  long lastTimestamp() {
    return lastTimestamp;
  }

  OfSplit of(String split) {
    if (lastUsed == null || !lastUsed.id.equals(split)) {
      lastUsed = splits.computeIfAbsent(split, OfSplit::new);
    }
    return lastUsed;
  }

  void release(String split) {
    splits.remove(split);
    lastUsed = null;
    main.releaseOutputForSplit(split);
  }

  /** For a reader with no split, which would otherwise hold back the watermarks of all. */
  void markIdle() {
    if (controls != null) {
      controls.allSplits().markIdle();
    }
    main.markIdle();
  }

  /** One split's output. */
  final class OfSplit implements SourceOutput<T> {
    private final String id;
    private final SourceOutput<T> output;
    private boolean backlog;
    private boolean wokenForNothing;

    private OfSplit(String id) {
      this.id = id;
      this.output = main.createOutputForSplit(id);
    }

    /** While it has backlog the split is active, and its idle timeout does not run. */
    void setBacklog(boolean now) {
      if (controls == null || now == backlog) {
        return;
      }
      backlog = now;
      if (now) {
        controls.stopClock(id);
        wokenForNothing = controls.isIdle(id);
        if (wokenForNothing) {
          output.markActive();
        }
        controls.allSplits().markActive();
      } else {
        controls.startClock(id);
        if (wokenForNothing) {
          // Its generator saw no element, so it still thinks the split idle and will not say it
          // again.
          output.markIdle();
        }
      }
    }

    @Override
    public void collect(T element) {
      collect(element, TimestampAssigner.NO_TIMESTAMP);
    }

    @Override
    public void collect(T element, long timestamp) {
      elements++;
      lastTimestamp = timestamp;
      wokenForNothing = false;
      output.collect(element, timestamp);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
      output.emitWatermark(watermark);
    }

    @Override
    public void markIdle() {
      output.markIdle();
    }

    @Override
    public void markActive() {
      output.markActive();
    }
  }
}
