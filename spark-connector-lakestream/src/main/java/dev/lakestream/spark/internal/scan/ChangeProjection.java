package dev.lakestream.spark.internal.scan;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.read.TrimPolicy;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.spark.internal.type.ColumnPruning;
import dev.lakestream.spark.internal.type.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** Every record of a stream with a primary key, with a tombstone's key in its key columns. */
record ChangeProjection(List<Column> columns) implements Projection<RowBatch> {
  @Override
  public StructType schema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public ChangeProjection prunedTo(StructType required) {
    return new ChangeProjection(ColumnPruning.prune(columns, required));
  }

  @Override
  public StreamScanner<RowBatch> open(Storage storage, TrimPolicy policy, ScanListener listener) {
    return StreamScanner.ofRows(storage, scanned(), policy, listener);
  }

  @Override
  public StructVector toRows(LogSlice slice, RowBatch batch) {
    StructVector rows = batch.rows();
    List<Column> scanned = scanned();
    LongVector tombstones = (LongVector) rows.field(scanned.indexOf(StreamColumns.TOMBSTONE));
    BytesVector keys = (BytesVector) rows.field(scanned.indexOf(StreamColumns.KEY));
    IntPredicate isDelete = row -> tombstones.get(row) != 0 && !keys.isNull(row);
    if (IntStream.range(0, batch.size()).noneMatch(isDelete)) {
      return rows;
    }
    List<Column> keyColumns = slice.stream().primaryKey();
    KeyCodec codec = slice.stream().keyCodec();
    StructVector deleted = StructVector.of(keyColumns, 0);
    for (int row : IntStream.range(0, batch.size()).filter(isDelete).toArray()) {
      try {
        codec.decode(keys.data(), keys.start(row), keys.length(row), deleted);
      } catch (BadRecordException e) {
        throw INVALID.error(
            "The key of the tombstone at offset %d of %s does not fit the primary key: %s. Start after it, or read the stream raw.",
            batch.offsets().get(row), slice.log(), e.getMessage());
      }
    }

    List<Integer> keyIds = keyColumns.stream().map(Column::id).toList();
    List<ValueVector> fields = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      int keyField = keyIds.indexOf(columns.get(i).id());
      fields.add(
          keyField < 0
              ? rows.field(i)
              : merge(columns.get(i), rows.field(i), deleted.field(keyField), isDelete));
    }
    return StructVector.wrap(fields, batch.size());
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  /** Stored bounds do not cover the keys of tombstones. */
  @Override
  public Optional<Column> filterColumn(List<String> path) {
    return Optional.empty();
  }

  private List<Column> scanned() {
    return Stream.concat(columns.stream(), Stream.of(StreamColumns.KEY, StreamColumns.TOMBSTONE))
        .distinct()
        .toList();
  }

  private static ValueVector merge(
      Column column, ValueVector values, ValueVector deleted, IntPredicate isDelete) {
    ValueVector merged = ValueVector.of(column.type(), values.size());
    int next = 0;
    for (int row = 0; row < values.size(); row++) {
      if (isDelete.test(row)) {
        merged.appendFrom(deleted, next++);
      } else {
        merged.appendFrom(values, row);
      }
    }
    return merged;
  }
}
