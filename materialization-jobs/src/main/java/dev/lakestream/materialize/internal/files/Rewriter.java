package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.vector.StructVector;
import java.util.BitSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Writes the live rows of some files of one partition anew, and keeps them in their order. */
record Rewriter(CopyFolder folder, RowOrder order, long targetBytes) {
  private static final int ROWS_AT_ONCE = 2048;
  private static final int BYTES_AT_ONCE = 8 << 20;

  /** A file, and the positions of the rows to leave out. */
  record Input(TableFile file, BitSet dead) {}

  /** Goes through the live rows of a file. */
  private static final class LiveRows implements AutoCloseable {
    private final ParquetVectorReader reader;
    private final BitSet dead;
    private int position;
    private StructVector rows = StructVector.wrap(List.of(), 0);
    private int row;

    LiveRows(CopyFolder folder, Input input) {
      this.reader = folder.read(input.file(), folder.columns());
      this.dead = input.dead();
    }

    /** Returns false at the end. */
    boolean nextBatch() {
      for (StructVector read = reader.next(); read != null; read = reader.next()) {
        BitSet gone = dead.get(position, position + read.size());
        position += read.size();
        rows =
            gone.isEmpty()
                ? read
                : (StructVector)
                    read.select(
                        IntStream.range(0, read.size()).filter(at -> !gone.get(at)).toArray());
        row = 0;
        if (rows.size() > 0) {
          return true;
        }
      }
      return false;
    }

    @Override
    public void close() {
      reader.close();
    }
  }

  List<TableFile> rewrite(List<Input> all) {
    Object partition = all.get(0).file().partition();
    List<Input> inputs =
        all.stream()
            .filter(input -> input.dead().cardinality() < input.file().object().rowCount())
            .toList();
    try (RollingWriter files = new RollingWriter(folder, targetBytes)) {
      Consumer<StructVector> out =
          rows -> {
            if (Thread.currentThread().isInterrupted()) {
              throw Futures.interrupted(new InterruptedException());
            }
            files.write(partition, rows);
          };
      if (order.sorts() && inputs.size() > 1) {
        merge(inputs, out);
      } else {
        inputs.forEach(input -> copy(input, out));
      }
      return files.finish();
    }
  }

  private void copy(Input input, Consumer<StructVector> out) {
    try (LiveRows live = new LiveRows(folder, input)) {
      while (live.nextBatch()) {
        out.accept(live.rows);
      }
    }
  }

  private void merge(List<Input> inputs, Consumer<StructVector> out) {
    List<LiveRows> all = inputs.stream().map(input -> new LiveRows(folder, input)).toList();
    try {
      PriorityQueue<LiveRows> heads =
          new PriorityQueue<>(
              (one, other) -> order.compare(one.rows, one.row, other.rows, other.row));
      all.stream().filter(LiveRows::nextBatch).forEach(heads::add);
      while (!heads.isEmpty()) {
        StructVector merged = StructVector.of(folder.columns(), ROWS_AT_ONCE);
        while (!heads.isEmpty()
            && merged.size() < ROWS_AT_ONCE
            && merged.sizeInBytes() < BYTES_AT_ONCE) {
          LiveRows least = heads.remove();
          merged.appendFrom(least.rows, least.row++);
          if (least.row < least.rows.size() || least.nextBatch()) {
            heads.add(least);
          }
        }
        out.accept(merged);
      }
    } finally {
      all.forEach(LiveRows::close);
    }
  }
}
