package dev.lakestream.internal.compact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.internal.catalog.SchemaVersions;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.log.Append;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.log.IndexRecord;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.decode.RowDecoder;
import dev.lakestream.internal.store.Storage;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.RecordBatch;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes consecutive WAL sections of one log, whatever their schema versions, as a compacted range.
 */
final class RangeWriter implements AutoCloseable {
  private final StreamDescriptor stream;
  private final LogRef log;
  private final IndexRecord first;
  private final RangeFiles files;
  private final RowDecoder decoder;
  private final List<Append> appends = new ArrayList<>();

  RangeWriter(Storage storage, SchemaVersions versions, int partition, IndexRecord first) {
    this.stream = versions.stream();
    this.log = stream.log(partition);
    this.first = first;
    this.files = new RangeFiles(storage, stream, partition, first.baseOffset());
    this.decoder = new RowDecoder(versions, stream.option(StreamOptions.REPLAY), files.columns());
  }

  long sizeInBytes() {
    return files.sizeInBytes();
  }

  void write(IndexRecord source, RecordBatch records) {
    if (records.offsets().get(0) == source.baseOffset()) {
      appends.add(Append.of(source));
    }
    RecordBatch bad = RecordBatch.empty(0);
    BytesVector reasons = new BytesVector(0);
    RowBatch rows =
        decoder.decode(
            log.partition(),
            source.schemaVersion(),
            records,
            (batch, row, reason) -> {
              if (stream.option(StreamOptions.BAD_RECORDS) == StreamOptions.BadRecords.FAIL) {
                throw RowDecoder.rejected(log, batch.offsets().get(row), reason);
              }
              bad.appendFrom(batch, row);
              reasons.append(reason.getBytes(UTF_8));
            });
    if (rows.size() > 0) {
      files.writeRows(rows.rows());
    }
    if (bad.size() > 0) {
      files.writeDeadLetters(bad.toDeadLetters(log.partition(), reasons));
    }
  }

  CompactedRange finish(IndexRecord last) {
    long sizeBefore = first.key().cumulativeSize() - first.value().payloadBytes();
    return files.finish(last.endOffset(), last.key().cumulativeSize() - sizeBefore, appends);
  }

  @Override
  public void close() {
    files.close();
  }
}
