package dev.lakestream.internal.parquet;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.schema.MessageType;

/**
 * Reads the wanted columns one after another into batches of bounded size. Each column of varying
 * width has a share of the bytes. The first to use its share up ends the batch, and what the others
 * have read beyond that is carried over to the next.
 */
final class BatchAssembler {
  private static final int MAX_ROWS = 4096;
  private static final int MAX_BYTES = 8 << 20;

  private final List<Column> wanted;
  private final List<FieldReader> readers;
  private final List<LeafReader> leaves;
  private final int[] readingOrder;
  private final long bytesPerColumn;
  private final int maxRows;
  private final Map<Integer, ValueVector> carried = new HashMap<>();
  private int targetRows;

  BatchAssembler(List<Column> wanted, MessageType schema) {
    this.wanted = List.copyOf(wanted);
    readers = wanted.stream().map(column -> FieldReader.of(column, schema)).toList();
    leaves = readers.stream().flatMap(reader -> Stream.of(reader.leaves)).toList();
    Map<Boolean, List<Integer>> byVarying =
        IntStream.range(0, wanted.size())
            .boxed()
            .collect(Collectors.partitioningBy(i -> varies(wanted.get(i).type())));
    List<Integer> varying = byVarying.getOrDefault(true, List.of());
    List<Integer> fixed = byVarying.getOrDefault(false, List.of());
    readingOrder = Stream.concat(varying.stream(), fixed.stream()).mapToInt(i -> i).toArray();
    bytesPerColumn = MAX_BYTES / Math.max(1, varying.size());
    maxRows = Math.min(MAX_ROWS, 1 + MAX_BYTES / Long.BYTES / Math.max(1, fixed.size()));
    targetRows = maxRows;
  }

  private static boolean varies(ColumnType type) {
    ValueVector vector = ValueVector.of(type, 0);
    return !(vector instanceof LongVector || vector instanceof DoubleVector);
  }

  /** The Parquet columns to read. One that is wanted twice is here twice. */
  List<LeafReader> leaves() {
    return leaves;
  }

  /** At least one row, and at most {@code rowsLeft}. */
  StructVector next(long rowsLeft) {
    int rows = (int) Math.min(targetRows, rowsLeft);
    ValueVector[] vectors = new ValueVector[wanted.size()];
    for (int i : readingOrder) {
      ValueVector started = carried.remove(i);
      vectors[i] = started != null ? started : ValueVector.of(wanted.get(i).type(), rows);
      readers.get(i).fill(vectors[i], rows, bytesPerColumn);
      rows = Math.min(rows, vectors[i].size());
    }
    for (int i = 0; i < vectors.length; i++) {
      if (vectors[i].size() > rows) {
        carried.put(i, splitOff(vectors[i], wanted.get(i).type(), rows));
      }
    }
    // Staying near the last batch's size keeps down what is read only to be carried over.
    targetRows = rows == rowsLeft ? targetRows : Math.min(maxRows, 2 * rows);
    return StructVector.wrap(Arrays.asList(vectors), rows);
  }

  private static ValueVector splitOff(ValueVector vector, ColumnType type, int from) {
    ValueVector rest = ValueVector.of(type, vector.size());
    for (int row = from; row < vector.size(); row++) {
      rest.appendFrom(vector, row);
    }
    vector.truncate(from);
    return rest;
  }
}
