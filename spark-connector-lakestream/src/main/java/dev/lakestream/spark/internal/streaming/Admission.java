package dev.lakestream.spark.internal.streaming;

import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.plan.Backlog;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.spark.internal.scan.StreamingOptions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;

/** Decides when a micro-batch runs, and how much of the backlog it takes. */
final class Admission {
  private final StreamingOptions options;
  private long dueMillis;

  Admission(StreamingOptions options) {
    this.options = options;
  }

  ReadLimit toReadLimit() {
    ReadLimit[] limits =
        Stream.of(
                options.minOffsets().map(rows -> ReadLimit.minRows(rows, options.maxDelayMillis())),
                options.maxOffsets().map(ReadLimit::maxRows),
                options.maxBytes().map(ReadLimit::maxBytes))
            .flatMap(Optional::stream)
            .toArray(ReadLimit[]::new);
    return limits.length == 0 ? ReadLimit.allAvailable() : ReadLimit.compositeLimit(limits);
  }

  /** Whether to wait for more. As in the Kafka source, a run's first batch never does. */
  boolean putsOff(List<LogSlice> backlog, long nowMillis) {
    if (nowMillis < dueMillis && Backlog.offsets(backlog) < options.minOffsets().orElse(0L)) {
      return true;
    }
    dueMillis = nowMillis + Math.min(options.maxDelayMillis(), Long.MAX_VALUE - nowMillis);
    return false;
  }

  List<LogSlice> admit(Storage storage, List<LogSlice> backlog) {
    List<LogSlice> byOffsets =
        Backlog.limitOffsets(backlog, options.maxOffsets().orElse(Long.MAX_VALUE));
    return options
        .maxBytes()
        .map(most -> Backlog.limitBytes(storage, byOffsets, most))
        .orElse(byOffsets);
  }
}
