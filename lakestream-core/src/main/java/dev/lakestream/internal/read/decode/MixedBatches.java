package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts dead letters back among the rows of their range, in offset order, and copies neither. */
final class MixedBatches implements Batches<MixedBatch> {
  private final Batches<RowBatch> rowBatches;
  private final Batches<RecordBatch> letterBatches;
  private RowBatch rows = new RowBatch(new LongVector(0), StructVector.wrap(List.of(), 0), false);
  private RecordBatch letters = RecordBatch.empty(0);
  private int row;
  private int letter;

  MixedBatches(Batches<RowBatch> rowBatches, Batches<RecordBatch> letterBatches) {
    this.rowBatches = rowBatches;
    this.letterBatches = letterBatches;
  }

  @Override
  public @Nullable MixedBatch next() {
    RowBatch moreRows = row == rows.size() ? rowBatches.next() : null;
    if (moreRows != null) {
      rows = moreRows;
      row = 0;
    }
    RecordBatch moreLetters = letter == letters.size() ? letterBatches.next() : null;
    if (moreLetters != null) {
      letters = moreLetters;
      letter = 0;
    }
    return row == rows.size() && letter == letters.size() ? null : mergeUntilOneIsDrained();
  }

  private MixedBatch mergeUntilOneIsDrained() {
    LongVector offsets = new LongVector(0);
    IntStream.Builder positions = IntStream.builder();
    boolean drained = false;
    while (!drained) {
      if (letter == letters.size()
          || (row < rows.size() && rows.offsets().get(row) < letters.offsets().get(letter))) {
        offsets.append(rows.offsets().get(row));
        positions.add(row++);
        drained = row == rows.size();
      } else {
        offsets.append(letters.offsets().get(letter));
        positions.add(~letter++);
        drained = letter == letters.size();
      }
    }
    return new MixedBatch(offsets, rows, letters, positions.build().toArray());
  }

  @Override
  public void close() {
    rowBatches.close();
    letterBatches.close();
  }
}
