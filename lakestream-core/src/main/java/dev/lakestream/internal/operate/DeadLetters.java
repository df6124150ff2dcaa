package dev.lakestream.internal.operate;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.log.CompactedExtras;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorReader;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Reads the dead letters that compaction has set aside, as the records that they were. */
final class DeadLetters {
  private static final List<Column> COLUMNS =
      List.of(
          StreamColumns.OFFSET,
          StreamColumns.TIMESTAMP,
          StreamColumns.KEY,
          StreamColumns.RAW,
          StreamColumns.HEADERS);

  private DeadLetters() {}

  /**
   * Gives all of a partition's that are still stored, in offset order.
   *
   * @param compactedTo an offset that compaction is known to have reached
   */
  static void read(
      Storage storage,
      StreamDescriptor stream,
      LogRef log,
      long compactedTo,
      Consumer<RecordBatch> target) {
    IndexWalk walk = IndexWalk.begin(storage, stream, log);
    long covered = walk.from();
    for (Iterator<IndexRecord> records = walk.records(); records.hasNext(); ) {
      CompactedExtras compacted = records.next().compacted();
      if (compacted == null) {
        break;
      }
      CompactedRange range = compacted.range();
      if (range.deadLetters() != null) {
        // While a merge is half applied, its range starts before the end of the one before it.
        read(storage, range.deadLetters(), covered, target);
      }
      covered = range.endOffset();
    }
    if (covered < compactedTo) {
      throw UNAVAILABLE.error(
          "Cannot read the dead letters of %s up to offset %d: the metadata store gave an old answer. Try again.",
          log, compactedTo);
    }
  }

  private static void read(
      Storage storage, ParquetObject file, long from, Consumer<RecordBatch> target) {
    try (ParquetVectorReader reader =
        new ParquetVectorReader(
            storage.objects(),
            storage.executor(),
            file,
            COLUMNS,
            from,
            Long.MAX_VALUE,
            Filter.ALL)) {
      for (StructVector rows = reader.next(); rows != null; rows = reader.next()) {
        target.accept(
            new RecordBatch(
                (LongVector) rows.field(0),
                (LongVector) rows.field(1),
                (BytesVector) rows.field(2),
                (BytesVector) rows.field(3),
                (ListVector) rows.field(4)));
      }
    }
  }
}
