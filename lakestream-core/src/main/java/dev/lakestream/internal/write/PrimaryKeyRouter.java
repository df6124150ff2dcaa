package dev.lakestream.internal.write;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.codec.KeyCodec;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.ByteBuilder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each key of a stream with a primary key in one partition, whoever writes it. Without that
 * no reader could tell which of its records is the latest. For one thread.
 */
public final class PrimaryKeyRouter {
  private final StreamDescriptor stream;
  private final KeyCodec keys;
  private final RowEncoder rows;

  public PrimaryKeyRouter(StreamDescriptor stream) {
    this.stream = stream;
    this.keys = stream.keyCodec();
    this.rows = new RowEncoder(stream);
  }

  /** For a record that was given no key. */
  public byte[] keyOf(byte @Nullable [] value, int valueLength) {
    byte[] key = rows.keyOf(value == null ? null : Arrays.copyOf(value, valueLength));
    if (key == null) {
      throw refused("it has no key, and no value that fits the columns to take one from");
    }
    return key;
  }

  public int partition(int asked, byte[] key, int keyLength) {
    ByteBuilder respelled;
    try {
      respelled = keys.respell(key, 0, keyLength);
    } catch (BadRecordException e) {
      throw refused("its key does not fit (" + e.getMessage() + ")");
    }
    int partition =
        KeyPartitioner.partition(respelled.array(), respelled.size(), stream.partitionCount());
    if (asked != RecordWriter.ANY_PARTITION && asked != partition) {
      throw INVALID.error(
          "Cannot write a record to partition %d of stream %s: its primary key belongs in partition %d. Give no partition.",
          asked, stream.id(), partition);
    }
    return partition;
  }

  private LakestreamException refused(String cause) {
    return INVALID.error(
        "Cannot write a record to stream %s, which has a primary key: %s. Give it a key that holds (%s) in the stream's format.",
        stream.id(), cause, Column.toSql(stream.primaryKey()));
  }
}
