package dev.lakestream.internal.read;

import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rebuilds the records of one compacted file, byte for byte. */
final class ReplayedRecords implements Batches<RecordBatch> {
  private static final List<Column> ENVELOPE =
      List.of(StreamColumns.TIMESTAMP, StreamColumns.KEY, StreamColumns.HEADERS, StreamColumns.RAW);

  private final ParquetRows file;
  private final Function<StructVector, BytesVector> values;

  private ReplayedRecords(ParquetRows file, Function<StructVector, BytesVector> values) {
    this.file = file;
    this.values = values;
  }

  static ReplayedRecords ofDeadLetters(Storage storage, LogSlice slice, ParquetObject file) {
    return new ReplayedRecords(
        new ParquetRows(storage, slice, file, ENVELOPE, false), ReplayedRecords::raw);
  }

  /** Leaves every value null. */
  static ReplayedRecords ofEnvelopes(Storage storage, LogSlice slice, ParquetObject file) {
    List<Column> columns = ENVELOPE.subList(0, ENVELOPE.indexOf(StreamColumns.RAW));
    return new ReplayedRecords(
        new ParquetRows(storage, slice, file, columns, false), ReplayedRecords::nulls);
  }

  static ReplayedRecords ofData(
      Storage storage, LogSlice slice, ParquetObject file, int schemaVersion) {
    List<Column> columns = new ArrayList<>(ENVELOPE);
    columns.add(StreamColumns.TOMBSTONE);
    columns.addAll(slice.stream().schema(schemaVersion).userTableColumns());
    RowCodec codec = slice.stream().codec(schemaVersion);
    return new ReplayedRecords(
        new ParquetRows(storage, slice, file, columns, false), read -> encode(codec, read));
  }

  @Override
  public @Nullable RecordBatch next() {
    RowBatch batch = file.next();
    if (batch == null) {
      return null;
    }
    StructVector read = batch.rows();
    return new RecordBatch(
        batch.offsets(),
        (LongVector) read.field(0),
        (BytesVector) read.field(1),
        values.apply(read),
        (ListVector) read.field(2));
  }

  private static BytesVector nulls(StructVector read) {
    BytesVector values = new BytesVector(read.size());
    for (int row = 0; row < read.size(); row++) {
      values.appendNull();
    }
    return values;
  }

  private static BytesVector raw(StructVector read) {
    return (BytesVector) read.field(ENVELOPE.indexOf(StreamColumns.RAW));
  }

  private static BytesVector encode(RowCodec codec, StructVector read) {
    int size = read.size();
    BytesVector raw = raw(read);
    LongVector tombstones = (LongVector) read.field(ENVELOPE.size());
    StructVector rows =
        StructVector.wrap(
            IntStream.range(ENVELOPE.size() + 1, read.fieldCount()).mapToObj(read::field).toList(),
            size);
    ByteBuilder bytes = new ByteBuilder(Math.toIntExact(read.sizeInBytes() * 3 / 2));
    int[] bounds = new int[size + 1];
    for (int row = 0; row < size; row++) {
      if (!raw.isNull(row)) {
        bytes.write(raw.data(), raw.start(row), raw.length(row));
      } else if (tombstones.get(row) == 0) {
        codec.encode(rows, row, bytes);
      }
      bounds[row + 1] = bytes.size();
    }
    BytesVector values = BytesVector.over(bytes.array(), size);
    for (int row = 0; row < size; row++) {
      if (tombstones.get(row) == 0) {
        values.appendSlice(bounds[row], bounds[row + 1] - bounds[row]);
      } else {
        values.appendNull();
      }
    }
    return values;
  }

  @Override
  public void close() {
    file.close();
  }
}
