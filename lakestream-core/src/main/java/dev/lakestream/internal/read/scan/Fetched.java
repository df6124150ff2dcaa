package dev.lakestream.internal.read.scan;

import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.read.LogSlice;
import org.jspecify.annotations.Nullable;

/**
 * A step of progress through a slice.
 *
 * @param id what the slice was added under
 * @param batch never empty; null if the step passed no record, as over void offsets
 * @param nextOffset where to resume once the whole batch is consumed
 * @param source the index record that the step was in; null for a step that read nothing
 */
public record Fetched<B>(
    String id, LogSlice slice, @Nullable B batch, long nextOffset, @Nullable IndexRecord source) {
  /** Whether this is the slice's last step. */
  public boolean isLast() {
    return nextOffset >= slice.until();
  }
}
