package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;

/**
 * Typed rows of one partition, in offset order.
 *
 * @param rows one field for each column that was asked for, in that order
 * @param logAppendTime as in {@link RecordBatch}
 */
public record RowBatch(LongVector offsets, StructVector rows, boolean logAppendTime) {
  public int size() {
    return offsets.size();
  }

  /** A copy of these rows. */
  public RowBatch select(int[] kept) {
    return new RowBatch(
        (LongVector) offsets.select(kept), (StructVector) rows.select(kept), logAppendTime);
  }
}
