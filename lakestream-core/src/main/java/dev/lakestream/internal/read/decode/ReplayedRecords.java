package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rebuilds the records of one compacted file, byte for byte. */
final class ReplayedRecords implements Batches<RecordBatch> {
  private static final List<Column> ENVELOPE =
      List.of(StreamColumns.TIMESTAMP, StreamColumns.KEY, StreamColumns.HEADERS);

  private final ParquetRows file;
  private final Function<StructVector, BytesVector> values;

  /** {@code values} is given the envelope's columns, and then the others. */
  private ReplayedRecords(
      Storage storage,
      LogSlice slice,
      ParquetObject file,
      List<Column> others,
      Function<StructVector, BytesVector> values) {
    this.file =
        new ParquetRows(
            storage,
            slice,
            file,
            Stream.concat(ENVELOPE.stream(), others.stream()).toList(),
            false);
    this.values = values;
  }

  static ReplayedRecords ofDeadLetters(Storage storage, LogSlice slice, ParquetObject file) {
    return new ReplayedRecords(
        storage,
        slice,
        file,
        List.of(StreamColumns.RAW),
        read -> (BytesVector) read.field(ENVELOPE.size()));
  }

  /** Leaves every value null. */
  static ReplayedRecords ofEnvelopes(Storage storage, LogSlice slice, ParquetObject file) {
    return new ReplayedRecords(storage, slice, file, List.of(), ReplayedRecords::nulls);
  }

  static ReplayedRecords ofData(
      Storage storage,
      LogSlice slice,
      ParquetObject file,
      SchemaVersions versions,
      int fileVersion) {
    List<Column> others = new ArrayList<>(versions.historyTo(fileVersion).fileColumns());
    others.removeAll(ENVELOPE);
    others.removeAll(List.of(StreamColumns.PARTITION, StreamColumns.OFFSET));
    ValueRebuilder rebuilder =
        new ValueRebuilder(versions, Stream.concat(ENVELOPE.stream(), others.stream()).toList());
    return new ReplayedRecords(storage, slice, file, others, rebuilder::rebuild);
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

  @Override
  public void close() {
    file.close();
  }
}
