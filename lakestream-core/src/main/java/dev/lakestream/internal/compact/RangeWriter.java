package dev.lakestream.internal.compact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.read.RowBatch;
import dev.lakestream.internal.read.RowDecoder;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes consecutive WAL sections of one log and one schema version as a compacted range. */
final class RangeWriter implements AutoCloseable {
  private static final long HOUR_MILLIS = 3_600_000;

  private final Storage storage;
  private final StreamDescriptor stream;
  private final LogRef log;
  private final IndexRecord first;
  private final List<Column> columns;
  private final RowDecoder decoder;
  private final List<Append> appends = new ArrayList<>();

  // Opened on first use, since an empty file has no place in a table.
  private @Nullable ParquetVectorWriter data;
  private @Nullable ParquetVectorWriter deadLetters;

  private long minTimestamp = Long.MAX_VALUE;
  private long maxTimestamp = Long.MIN_VALUE;

  RangeWriter(Storage storage, StreamDescriptor stream, int partition, IndexRecord first) {
    this.storage = storage;
    this.stream = stream;
    this.log = stream.log(partition);
    this.first = first;
    this.columns = stream.schema(first.schemaVersion()).tableColumns();
    this.decoder = new RowDecoder(stream, first.schemaVersion(), columns);
  }

  int schemaVersion() {
    return first.schemaVersion();
  }

  long sizeInBytes() {
    return Math.max(
        data == null ? 0 : data.sizeInBytes(), deadLetters == null ? 0 : deadLetters.sizeInBytes());
  }

  void write(IndexRecord source, RecordBatch records) {
    if (records.offsets().get(0) == source.baseOffset()) {
      appends.add(Append.of(source));
    }
    // Row groups follow the hours, so that a filter on time reads little of a slow stream's file.
    if (data != null && records.timestampMillis(0) / HOUR_MILLIS > maxTimestamp / HOUR_MILLIS) {
      data.suggestCut();
    }
    for (int row = 0; row < records.size(); row++) {
      minTimestamp = Math.min(minTimestamp, records.timestampMillis(row));
      maxTimestamp = Math.max(maxTimestamp, records.timestampMillis(row));
    }
    RecordBatch bad = RecordBatch.empty(0);
    BytesVector reasons = new BytesVector(0);
    RowBatch rows =
        decoder.decode(
            log.partition(),
            records,
            (batch, row, reason) -> {
              if (stream.option(StreamOptions.BAD_RECORDS) == StreamOptions.BadRecords.FAIL) {
                throw RowDecoder.rejected(log, batch.offsets().get(row), reason);
              }
              bad.appendFrom(batch, row);
              reasons.append(reason.getBytes(UTF_8));
            });
    if (rows.size() > 0) {
      data = data == null ? open(stream.folder(), columns) : data;
      data.write(rows.rows());
    }
    if (bad.size() > 0) {
      deadLetters =
          deadLetters == null
              ? open(stream.deadLetterFolder(), StreamColumns.DEAD_LETTER)
              : deadLetters;
      LongVector partitions = LongVector.repeating(log.partition(), bad.size());
      deadLetters.write(
          StructVector.wrap(
              List.of(
                  partitions,
                  bad.offsets(),
                  bad.timestamps(),
                  bad.keys(),
                  bad.headers(),
                  bad.values(),
                  reasons),
              bad.size()));
    }
  }

  CompactedRange finish(IndexRecord last) {
    Map<String, String> footer = Append.toFooter(appends);
    long sizeBefore = first.key().cumulativeSize() - first.value().payloadBytes();
    return new CompactedRange(
        log.partition(),
        log.logId(),
        first.baseOffset(),
        last.endOffset(),
        last.key().cumulativeSize() - sizeBefore,
        data == null ? null : data.finish(footer),
        deadLetters == null ? null : deadLetters.finish(footer),
        data == null ? List.of() : data.rowGroupCuts(),
        first.schemaVersion(),
        minTimestamp,
        maxTimestamp);
  }

  @Override
  public void close() {
    Stream.of(data, deadLetters).filter(Objects::nonNull).forEach(ParquetVectorWriter::close);
  }

  private ParquetVectorWriter open(String folder, List<Column> fileColumns) {
    // Delta's VACUUM spares folders that start with an underscore.
    String key =
        folder
            + "/_data/"
            + log.partition()
            + "-"
            + first.baseOffset()
            + "-"
            + storage.newId()
            + ".parquet";
    return new ParquetVectorWriter(storage.objects(), key, fileColumns);
  }
}
