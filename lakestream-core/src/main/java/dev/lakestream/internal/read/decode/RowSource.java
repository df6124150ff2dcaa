package dev.lakestream.internal.read.decode;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.catalog.Streams;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.read.LogSlice;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Typed rows: decoded from the WAL, or read column by column from Parquet. */
public final class RowSource implements BatchSource<RowBatch> {
  private static final Logger LOG = LoggerFactory.getLogger(RowSource.class);

  private final Storage storage;
  private final List<Column> wanted;
  private final ScanListener listener;
  private final Map<StreamRef, TypedView> views = new HashMap<>();
  private final Set<StreamId> warned = new HashSet<>();

  public RowSource(Storage storage, List<Column> wanted, ScanListener listener) {
    this.storage = storage;
    this.wanted = List.copyOf(wanted);
    this.listener = listener;
  }

  @Override
  public LongVector offsets(RowBatch batch) {
    return batch.offsets();
  }

  @Override
  public @Nullable RowBatch fromRecords(LogSlice slice, int schemaVersion, RecordBatch records) {
    RowBatch rows =
        view(slice)
            .decode(
                slice,
                schemaVersion,
                records,
                (bad, row, reason) -> reject(slice, bad.offsets().get(row), reason));
    return rows.size() == 0 ? null : rows;
  }

  @Override
  public Batches<RowBatch> openCompacted(LogSlice slice, CompactedRange range) {
    ParquetObject deadLetters = range.deadLetters();
    if (deadLetters != null) {
      rejectAll(slice.byPositionOnly(), deadLetters);
    }
    return openData(slice, range);
  }

  Batches<RowBatch> openData(LogSlice slice, CompactedRange range) {
    ParquetObject data = range.data();
    if (data == null) {
      return () -> null;
    }
    boolean dense = data.rowCount() == range.endOffset() - range.startOffset();
    return view(slice)
        .read(
            slice,
            range.schemaVersion(),
            columns -> new ParquetRows(storage, slice, data, columns, dense));
  }

  TypedView view(LogSlice slice) {
    return views.computeIfAbsent(
        slice.stream().ref(), ref -> new TypedView(storage, slice.stream(), wanted, listener));
  }

  private void rejectAll(LogSlice slice, ParquetObject deadLetters) {
    try (ParquetRows letters =
        new ParquetRows(storage, slice, deadLetters, List.of(StreamColumns.REASON), false)) {
      for (RowBatch batch = letters.next(); batch != null; batch = letters.next()) {
        for (int row = 0; row < batch.size(); row++) {
          reject(
              slice, batch.offsets().get(row), ((BytesVector) batch.rows().field(0)).string(row));
        }
      }
    }
  }

  private void reject(LogSlice slice, long offset, String reason) {
    StreamId stream = slice.stream().id();
    if (slice.stream().isAttached()) {
      throw LakestreamException.Kind.INVALID.error(
          "The record at offset %d of %s does not fit the topic's columns: %s. An attached topic has no dead letters: start after that offset, or read its bytes in a catalog with no schema registry.",
          offset, slice.log(), reason);
    }
    if (slice.stream().option(StreamOptions.BAD_RECORDS) == StreamOptions.BadRecords.FAIL) {
      throw RowDecoder.rejected(slice.log(), offset, reason);
    }
    if (warned.add(stream)) {
      LOG.warn(
          "Leaving out records that do not fit the columns; once compacted they are in table {}{}. The first is at offset {} of {}: {}",
          stream,
          Streams.DEAD_LETTER_SUFFIX,
          offset,
          slice.log(),
          reason);
    }
    listener.onDeadLetter(slice.log(), offset, reason);
  }

  @Override
  public RowBatch select(RowBatch batch, int[] rows) {
    return batch.select(rows);
  }

  @Override
  public BatchSource<RowBatch> keys() {
    return new RowSource(storage, KeySource.COLUMNS, ScanListener.NONE);
  }
}
