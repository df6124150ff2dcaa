package dev.lakestream.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamOptions;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.Format;
import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.codec.RowCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes rows of a stream's columns as the key and value of its records, the same in every engine.
 * For one thread.
 */
public final class RowEncoder {
  private final StreamId stream;
  private final boolean raw;
  private final StructVector row;
  private final RowCodec valueCodec;
  private final List<ValueVector> keyFields = new ArrayList<>();
  private final @Nullable KeyCodec keyCodec;
  private final ByteBuilder value = new ByteBuilder(1024);

  public RowEncoder(StreamDescriptor descriptor) {
    StreamSchema schema = descriptor.schema();
    Format format = descriptor.option(StreamOptions.FORMAT);
    this.stream = descriptor.id();
    this.raw = format == Format.RAW;
    this.row = StructVector.of(schema.columns(), 1);
    this.valueCodec = descriptor.codec(schema.version());
    List<Column> keyColumns = descriptor.keyColumns();
    keyColumns.forEach(column -> keyFields.add(row.field(schema.columns().indexOf(column))));
    this.keyCodec = keyColumns.isEmpty() ? null : descriptor.keyCodec();
  }

  /**
   * Append one value to each of its fields, then call {@link #writeRow}. Always the same object.
   */
  public StructVector row() {
    return row;
  }

  /**
   * The key that {@link #writeRow} would give a record with this value, so that bytes and rows of
   * one key share a partition. Null if the stream has no key fields, or the value is null or does
   * not fit.
   */
  public byte @Nullable [] keyOf(byte @Nullable [] encodedValue) {
    if (keyCodec == null || encodedValue == null) {
      return null;
    }
    try {
      valueCodec.decode(encodedValue, 0, encodedValue.length, row);
      return encodeKey().toArray();
    } catch (BadRecordException e) {
      return null;
    } finally {
      row.truncate(0);
    }
  }

  /**
   * Encodes the row, appends it as a record, and empties it. A raw stream's null is a tombstone.
   */
  public void writeRow(
      RecordWriter writer, int partition, long timestampMillis, List<Header> headers) {
    boolean tombstone = raw && row.field(0).isNull(0);
    write(writer, partition, timestampMillis, headers, keyCodec != null && !tombstone, tombstone);
  }

  /** The same, but deletes the row's key. Its other columns may be null, whatever their type. */
  public void writeTombstone(RecordWriter writer, long timestampMillis, List<Header> headers) {
    write(writer, RecordWriter.ANY_PARTITION, timestampMillis, headers, true, true);
  }

  private void write(
      RecordWriter writer,
      int partition,
      long timestampMillis,
      List<Header> headers,
      boolean keyed,
      boolean tombstone) {
    row.finishRow();
    value.setSize(0);
    ByteBuilder key;
    try {
      if (!tombstone) {
        valueCodec.encode(row, 0, value);
      }
      key = keyed ? encodeKey() : null;
    } catch (BadRecordException e) {
      throw INVALID.error(
          "Cannot write a row to stream %s: %s. Correct or cast the value.",
          stream, e.getMessage());
    } finally {
      row.truncate(0);
    }
    writer.append(
        partition,
        timestampMillis,
        key == null ? null : key.array(),
        key == null ? 0 : key.size(),
        tombstone ? null : value.array(),
        value.size(),
        headers);
  }

  private ByteBuilder encodeKey() {
    return requireNonNull(keyCodec).encode(StructVector.wrap(keyFields, 1), 0);
  }
}
