package dev.lakestream.materialize.internal.files;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.materialize.internal.copy.TableLayout;
import dev.lakestream.materialize.internal.copy.VectorRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of one commit. It gathers them in memory and then writes one partition after
 * another, so that any number of partitions needs one open file.
 */
final class BatchWriter implements AutoCloseable {
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
  private static final long MOST_BUFFERED_BYTES = Math.min(64 << 20, HEAP_BYTES / 16);
  private static final long MOST_KEY_BYTES = Math.min(256 << 20, HEAP_BYTES / 12);
  private static final int MOST_FILES = 2000;
  private static final int ROWS_AT_ONCE = 2048;

  private final FileTable table;
  private final List<Column> columns;
  private final PartitionValues partitions;
  private final RowOrder order;
  private final RollingWriter files;
  private final @Nullable KeyChanges keys;
  private final List<Buffered> buffer = new ArrayList<>();

  /** The numbers of the rows that are in files, in their order there. */
  private final IntStream.Builder written = IntStream.builder();

  private long bufferedBytes;
  private int count;

  private record Buffered(StructVector rows, int firstNumber) {}

  /** A file, and those of its rows that later ones of the same commit replace. */
  record Written(TableFile file, BitSet superseded) {}

  BatchWriter(FileTable table, CopyFolder folder, TableLayout layout, long targetBytes) {
    this.table = table;
    this.columns = folder.columns();
    this.partitions = new PartitionValues(layout);
    this.order = new RowOrder(layout);
    this.files = new RollingWriter(folder, targetBytes);
    this.keys = layout.keyIds().isEmpty() ? null : new KeyChanges(layout);
  }

  /** Null in append mode. */
  @Nullable KeyChanges keys() {
    return keys;
  }

  void add(VectorRows rows) {
    if (keys != null) {
      keys.add(rows);
    } else if (!partitions.partitions() && !order.sorts()) {
      files.write(table.partitionOf(List.of()), rows.vectors());
      return;
    }
    buffer.add(new Buffered(rows.vectors(), count));
    count += rows.size();
    bufferedBytes += rows.vectors().sizeInBytes();
    if (bufferedBytes >= MOST_BUFFERED_BYTES) {
      writeBuffer();
    }
  }

  boolean isFull() {
    return files.fileCount() >= MOST_FILES
        || (keys != null && keys.sizeInBytes() >= MOST_KEY_BYTES);
  }

  List<Written> finish() {
    writeBuffer();
    PrimitiveIterator.OfInt numbers = written.build().iterator();
    List<Written> all = new ArrayList<>();
    for (TableFile file : files.finish()) {
      BitSet superseded = new BitSet();
      for (int position = 0; keys != null && position < file.object().rowCount(); position++) {
        if (keys.isSuperseded(numbers.nextInt())) {
          superseded.set(position);
        }
      }
      all.add(new Written(file, superseded));
    }
    return all;
  }

  private void writeBuffer() {
    // A place is a batch's number in its upper half, and a row's in its lower.
    Map<List<@Nullable Object>, LongStream.Builder> places = new LinkedHashMap<>();
    for (int batch = 0; batch < buffer.size(); batch++) {
      Buffered next = buffer.get(batch);
      for (int row = 0; row < next.rows().size(); row++) {
        if (keys == null || !keys.isSuperseded(next.firstNumber() + row)) {
          places
              .computeIfAbsent(partitions.of(next.rows(), row), unused -> LongStream.builder())
              .add((long) batch << Integer.SIZE | row);
        }
      }
    }
    places.forEach(
        (values, ofPartition) -> writePartition(table.partitionOf(values), ofPartition.build()));
    buffer.clear();
    bufferedBytes = 0;
  }

  private void writePartition(Object partition, LongStream unsorted) {
    long[] places =
        order.sorts()
            ? unsorted
                .boxed()
                .sorted(
                    (one, other) ->
                        order.compare(
                            batchOf(one).rows(),
                            one.intValue(),
                            batchOf(other).rows(),
                            other.intValue()))
                .mapToLong(Long::longValue)
                .toArray()
            : unsorted.toArray();
    for (int from = 0; from < places.length; from += ROWS_AT_ONCE) {
      files.write(
          partition,
          gather(Arrays.copyOfRange(places, from, Math.min(places.length, from + ROWS_AT_ONCE))));
    }
    if (order.sorts()) {
      files.endFile();
    }
  }

  private StructVector gather(long[] places) {
    List<ValueVector> fields = new ArrayList<>();
    for (Column column : columns) {
      ValueVector field = ValueVector.of(column.type(), places.length);
      for (long place : places) {
        field.appendFrom(batchOf(place).rows().field(fields.size()), (int) place);
      }
      fields.add(field);
    }
    for (int row = 0; keys != null && row < places.length; row++) {
      written.add(batchOf(places[row]).firstNumber() + (int) places[row]);
    }
    return StructVector.wrap(fields, places.length);
  }

  private Buffered batchOf(long place) {
    return buffer.get((int) (place >>> Integer.SIZE));
  }

  @Override
  public void close() {
    files.close();
  }
}
