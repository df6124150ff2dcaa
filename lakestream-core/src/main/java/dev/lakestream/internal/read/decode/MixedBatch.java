package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A partition's rows and, in their places, the records that do not fit the stream's columns. */
public final class MixedBatch {
  private final LongVector offsets;
  private final RowBatch rows;
  private final RecordBatch misfits;

  /** For each offset, a position among the rows, or the complement of one among the misfits. */
  private final int[] positions;

  MixedBatch(LongVector offsets, RowBatch rows, RecordBatch misfits, int[] positions) {
    this.offsets = offsets;
    this.rows = rows;
    this.misfits = misfits;
    this.positions = positions;
  }

  static MixedBatch of(RowBatch rows) {
    return new MixedBatch(
        rows.offsets(), rows, RecordBatch.empty(0), IntStream.range(0, rows.size()).toArray());
  }

  /** {@code rows} are those of the records that fit. */
  static MixedBatch of(RowBatch rows, RecordBatch records) {
    if (rows.size() == records.size()) {
      return of(rows);
    }
    int[] positions = new int[records.size()];
    int next = 0;
    for (int i = 0; i < positions.length; i++) {
      boolean fits = next < rows.size() && rows.offsets().get(next) == records.offsets().get(i);
      positions[i] = fits ? next++ : ~i;
    }
    return new MixedBatch(records.offsets(), rows, records, positions);
  }

  public LongVector offsets() {
    return offsets;
  }

  public boolean isRow(int entry) {
    return positions[entry] >= 0;
  }

  /** Where the entry is in {@link #rows()} if it is a row, and else in {@link #misfits()}. */
  public int position(int entry) {
    return isRow(entry) ? positions[entry] : ~positions[entry];
  }

  public RowBatch rows() {
    return rows;
  }

  /** It may hold other records too. */
  public RecordBatch misfits() {
    return misfits;
  }

  MixedBatch select(int[] kept) {
    return new MixedBatch(
        (LongVector) offsets.select(kept),
        rows,
        misfits,
        Arrays.stream(kept).map(entry -> positions[entry]).toArray());
  }
}
