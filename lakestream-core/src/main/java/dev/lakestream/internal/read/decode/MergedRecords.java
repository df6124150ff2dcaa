package dev.lakestream.internal.read.decode;

import static java.util.Objects.requireNonNull;

import dev.lakestream.internal.vector.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Puts dead letters back among the other records of their range, in offset order. */
final class MergedRecords implements Batches<RecordBatch> {
  private final Side left;
  private final Side right;

  private static final class Side {
    final Batches<RecordBatch> batches;
    @Nullable RecordBatch batch;
    int row;
    boolean ended;

    Side(Batches<RecordBatch> batches) {
      this.batches = batches;
    }

    void refill() {
      if (!ended && isDrained()) {
        batch = batches.next();
        row = 0;
        ended = batch == null;
      }
    }

    boolean isDrained() {
      return batch == null || row == batch.size();
    }

    long nextOffset() {
      return batch == null ? Long.MAX_VALUE : batch.offsets().get(row);
    }
  }

  MergedRecords(Batches<RecordBatch> left, Batches<RecordBatch> right) {
    this.left = new Side(left);
    this.right = new Side(right);
  }

  @Override
  public @Nullable RecordBatch next() {
    left.refill();
    right.refill();
    if (left.ended && right.ended) {
      return null;
    }
    RecordBatch merged = RecordBatch.empty(0);
    Side next;
    do {
      next = left.nextOffset() < right.nextOffset() ? left : right;
      merged.appendFrom(requireNonNull(next.batch), next.row++);
    } while (!next.isDrained());
    return merged;
  }

  @Override
  public void close() {
    left.batches.close();
    right.batches.close();
  }
}
