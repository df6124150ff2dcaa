package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Makes one kind of batch from either form of storage. */
public interface BatchSource<B> {
  /** Null if no record is left of them. */
  @Nullable B fromRecords(LogSlice slice, int schemaVersion, RecordBatch records);

  /** The slice lies within the range. */
  Batches<B> openCompacted(LogSlice slice, CompactedRange range);

  LongVector offsets(B batch);

  B select(B batch, int[] rows);

  /** Gives the {@link KeySource#COLUMNS} of the same records, and tells no listener. */
  BatchSource<RowBatch> keys();
}
