package dev.lakestream.internal.read.decode;

import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some columns of a slice of one compacted file, with the rows' offsets. */
final class ParquetRows implements Batches<RowBatch> {
  private final ParquetVectorReader reader;
  private final int wantedCount;
  // Where the offsets are among the columns read, or -1 if they are counted instead.
  private final int offsetField;
  private long nextOffset;

  /** {@code dense} says that the file holds every offset of its range, so none need be read. */
  ParquetRows(
      Storage storage, LogSlice slice, ParquetObject file, List<Column> wanted, boolean dense) {
    List<Column> columns = new ArrayList<>(wanted);
    if ((!dense || slice.filter().prunes()) && !columns.contains(StreamColumns.OFFSET)) {
      columns.add(StreamColumns.OFFSET);
    }
    this.reader =
        new ParquetVectorReader(
            storage.objects(),
            storage.executor(),
            file,
            columns,
            slice.from(),
            slice.until(),
            slice.filter());
    this.wantedCount = wanted.size();
    this.offsetField = columns.indexOf(StreamColumns.OFFSET);
    this.nextOffset = slice.from();
  }

  @Override
  public @Nullable RowBatch next() {
    StructVector read = reader.next();
    if (read == null) {
      return null;
    }
    LongVector offsets =
        offsetField < 0 ? countOffsets(read.size()) : (LongVector) read.field(offsetField);
    return new RowBatch(
        offsets,
        StructVector.wrap(
            IntStream.range(0, wantedCount).mapToObj(read::field).toList(), read.size()),
        /* logAppendTime= */ false);
  }

  private LongVector countOffsets(int count) {
    LongVector offsets = new LongVector(count);
    for (int row = 0; row < count; row++) {
      offsets.append(nextOffset++);
    }
    return offsets;
  }

  @Override
  public void close() {
    reader.close();
  }
}
