package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.DataFileKeys;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Parquet files of one range while they are written: its rows, and its dead letters. */
final class RangeFiles implements AutoCloseable {
  private static final long HOUR_MILLIS = 3_600_000;

  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogRef log;
  private final long startOffset;

  private final List<Column> columns;
  // Opened on first use, since an empty file has no place in a table.
  private @Nullable ParquetVectorWriter data;
  private @Nullable ParquetVectorWriter deadLetters;
  private long minTimestamp = Long.MAX_VALUE;
  private long maxTimestamp = Long.MIN_VALUE;
  private long rawCount;

  RangeFiles(Storage storage, StreamDescriptor stream, int partition, long startOffset) {
    this.storage = storage;
    this.stream = stream;
    this.log = stream.log(partition);
    this.startOffset = startOffset;

    this.columns = stream.history().fileColumns();
  }

  /** Those of the data file. */
  List<Column> columns() {
    return columns;
  }

  long sizeInBytes() {
    return Math.max(
        data == null ? 0 : data.sizeInBytes(), deadLetters == null ? 0 : deadLetters.sizeInBytes());
  }

  void writeRows(StructVector rows) {
    LongVector timestamps = (LongVector) rows.field(columns.indexOf(StreamColumns.TIMESTAMP));
    if (data == null) {
      data = open(stream.folder(), columns);
    } else if (timestamps.get(0) / 1000 / HOUR_MILLIS > maxTimestamp / HOUR_MILLIS) {
      // Row groups follow the hours, so that a filter on time reads little of a slow stream's file.
      data.suggestCut();
    }
    data.write(rows);
    note(timestamps);
    rawCount += rows.size() - rows.field(columns.indexOf(StreamColumns.RAW)).nullCount();
  }

  /** The rows are of {@link StreamColumns#DEAD_LETTER}. */
  void writeDeadLetters(StructVector rows) {
    if (deadLetters == null) {
      deadLetters = open(stream.deadLetterFolder(), StreamColumns.DEAD_LETTER);
    }
    deadLetters.write(rows);
    note((LongVector) rows.field(StreamColumns.DEAD_LETTER.indexOf(StreamColumns.TIMESTAMP)));
  }

  CompactedRange finish(long endOffset, long payloadBytes, List<Append> appends) {
    Map<String, String> footer = Append.toFooter(appends);
    return new CompactedRange(
        log.partition(),
        log.logId(),
        startOffset,
        endOffset,
        payloadBytes,
        data == null ? null : data.finish(footer),
        deadLetters == null ? null : deadLetters.finish(footer),
        data == null ? List.of() : data.rowGroupCuts(),
        stream.schema().version(),
        minTimestamp,
        maxTimestamp,
        appends.size(),
        appends.stream().mapToLong(Append::createdMillis).min().orElse(Long.MAX_VALUE),
        rawCount);
  }

  @Override
  public void close() {
    Stream.of(data, deadLetters).filter(Objects::nonNull).forEach(ParquetVectorWriter::close);
  }

  private void note(LongVector timestamps) {
    for (int row = 0; row < timestamps.size(); row++) {
      minTimestamp = Math.min(minTimestamp, timestamps.get(row) / 1000);
      maxTimestamp = Math.max(maxTimestamp, timestamps.get(row) / 1000);
    }
  }

  private ParquetVectorWriter open(String folder, List<Column> fileColumns) {
    return new ParquetVectorWriter(
        storage.objects(),
        DataFileKeys.create(storage, folder, log.partition(), startOffset),
        fileColumns);
  }
}
