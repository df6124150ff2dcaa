package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.Fetched;
import dev.lakestream.internal.vector.LongVector;
import java.io.IOException;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.jspecify.annotations.Nullable;

/**
 * One step of a scan, on its way from the fetcher thread to the task thread. It is its own element,
 * moved from row to row, so that a record costs no wrapper.
 */
final class Handover<B> implements RecordsWithSplitIds<Handover<B>> {
  private final Fetched<B> step;
  private final LogRef log;
  private final LongVector offsets;
  private boolean begun;
  private int row = -1;

  Handover(Fetched<B> step, Reading<B, ?> reading) {
    B batch = step.batch();
    this.step = step;
    this.log = step.slice().log();
    this.offsets = batch == null ? new LongVector(0) : reading.offsets(batch);
  }

  @Override
  public @Nullable String nextSplit() {
    String id = begun ? null : step.id();
    begun = true;
    return id;
  }

  /** A step with no record still gives one element, which moves the split's offset. */
  @Override
  public @Nullable Handover<B> nextRecordFromSplit() {
    return ++row < Math.max(1, offsets.size()) ? this : null;
  }

  @Override
  public Set<String> finishedSplits() {
    return step.isLast() ? Set.of(step.id()) : Set.of();
  }

  /** Emits the current record. False if the step has none. */
  <T> boolean emit(Reading<B, T> reading, SourceOutput<T> output) throws IOException {
    B batch = step.batch();
    if (batch != null) {
      reading.emit(log, batch, row, output);
    }
    return batch != null;
  }

  /** Where to resume once the current record is emitted. */
  long nextOffset() {
    return row + 1 < offsets.size() ? offsets.get(row) + 1 : step.nextOffset();
  }
}
