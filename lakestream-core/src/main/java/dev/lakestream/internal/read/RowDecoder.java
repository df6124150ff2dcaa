package dev.lakestream.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.Arrays;
import java.util.List;

/**
 * Turns records into rows of the stream's table. Compaction and reads of the WAL both use it, which
 * is why compaction never changes what a read returns. For one thread.
 */
public final class RowDecoder {
  private final List<Column> schemaColumns;
  private final List<Column> wanted;
  private final RowCodec codec;
  private final boolean keepsRaw;
  private final ByteBuilder encoded = new ByteBuilder(1024);

  /** Is given each record that does not fit the columns. */
  public interface Rejects {
    void accept(RecordBatch records, int row, String reason);
  }

  /** {@code wanted} is as for {@link StreamScanner#ofRows}. */
  public RowDecoder(StreamDescriptor stream, int schemaVersion, List<Column> wanted) {
    this(
        stream.schema(schemaVersion),
        stream.option(StreamOptions.FORMAT),
        stream.option(StreamOptions.REPLAY),
        wanted);
  }

  RowDecoder(StreamSchema schema, Format format, StreamOptions.Replay replay, List<Column> wanted) {
    this.schemaColumns = schema.columns();
    this.wanted = wanted;
    this.codec = format.codec(schemaColumns);
    this.keepsRaw = wanted.contains(StreamColumns.RAW) && replay == StreamOptions.Replay.EXACT;
  }

  /** The error for a stream whose bad records are set to fail. */
  public static LakestreamException rejected(LogRef log, long offset, String reason) {
    return LakestreamException.Kind.INVALID.error(
        "The record at offset %d of %s does not fit the stream's columns: %s. Set the stream's option 'bad-records' to 'dead-letter' to go on without it.",
        offset, log, reason);
  }

  public RowBatch decode(int partition, RecordBatch records, Rejects rejects) {
    // Every column is decoded, wanted or not: a record is bad, or good, for all readers alike.
    StructVector rows = StructVector.of(schemaColumns, records.size());
    BytesVector values = records.values();
    RecordBatch good = null;
    for (int row = 0; row < records.size(); row++) {
      try {
        if (values.isNull(row)) {
          rows.appendNull();
        } else {
          codec.decode(values.data(), values.start(row), values.length(row), rows);
        }
        if (good != null) {
          good.appendFrom(records, row);
        }
      } catch (BadRecordException e) {
        rejects.accept(records, row, requireNonNull(e.getMessage()));
        if (good == null) {
          good = firstOf(records, row);
        }
      }
    }
    RecordBatch kept = good == null ? records : good;
    List<ValueVector> columns =
        wanted.stream().map(column -> column(column, partition, kept, rows)).toList();
    return new RowBatch(
        kept.offsets(), StructVector.wrap(columns, kept.size()), records.logAppendTime());
  }

  private static RecordBatch firstOf(RecordBatch records, int count) {
    RecordBatch first = RecordBatch.empty(records.size());
    for (int row = 0; row < count; row++) {
      first.appendFrom(records, row);
    }
    return first;
  }

  private ValueVector column(Column column, int partition, RecordBatch records, StructVector rows) {
    for (int i = 0; i < schemaColumns.size(); i++) {
      if (schemaColumns.get(i).id() == column.id()) {
        return NestedFields.select(rows.field(i), schemaColumns.get(i).type(), column.type());
      }
    }
    if (column.equals(StreamColumns.PARTITION)) {
      return LongVector.repeating(partition, records.size());
    } else if (column.equals(StreamColumns.OFFSET)) {
      return records.offsets();
    } else if (column.equals(StreamColumns.TIMESTAMP)) {
      return records.timestamps();
    } else if (column.equals(StreamColumns.KEY)) {
      return records.keys();
    } else if (column.id() == StreamColumns.HEADERS.id()) {
      return NestedFields.select(records.headers(), StreamColumns.HEADERS.type(), column.type());
    } else if (column.equals(StreamColumns.TOMBSTONE)) {
      return tombstones(records.values());
    } else if (column.equals(StreamColumns.RAW)) {
      return inexactValues(records.values(), rows);
    }
    throw new IllegalArgumentException("The stream has no column " + column);
  }

  static LongVector tombstones(BytesVector values) {
    LongVector tombstones = new LongVector(values.size());
    for (int row = 0; row < values.size(); row++) {
      tombstones.append(values.isNull(row) ? 1 : 0);
    }
    return tombstones;
  }

  private BytesVector inexactValues(BytesVector values, StructVector rows) {
    BytesVector raw = BytesVector.over(values.data(), values.size());
    for (int row = 0; row < values.size(); row++) {
      if (!keepsRaw || values.isNull(row) || encodesExactly(values, rows, row)) {
        raw.appendNull();
      } else {
        raw.appendSlice(values.start(row), values.length(row));
      }
    }
    return raw;
  }

  private boolean encodesExactly(BytesVector values, StructVector rows, int row) {
    encoded.setSize(0);
    codec.encode(rows, row, encoded);
    int start = values.start(row);
    return Arrays.equals(
        encoded.array(), 0, encoded.size(), values.data(), start, start + values.length(row));
  }
}
