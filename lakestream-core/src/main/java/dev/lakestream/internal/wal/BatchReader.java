package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.limit.Limit;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.RecordBatch;
import dev.lakestream.internal.vector.StructVector;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads Kafka batches that lie back to back, and gives their records offsets in sequence. */
public final class BatchReader {
  /** The most that the records of one batch may take once decompressed. */
  public static final int MAX_BATCH_BYTES = Limit.BATCH_BYTES.most();

  private static final int MIN_RECORD_BYTES = 7;

  private final byte[] data;
  private final int end;
  private int position;
  private long nextOffset;

  public BatchReader(byte[] data, int start, int length, long baseOffset) {
    this.data = data;
    this.position = Objects.checkFromIndexSize(start, length, data.length);
    this.end = start + length;
    this.nextOffset = baseOffset;
  }

  /** The offset at which the next batch starts. After a failure, that of the damaged batch. */
  public long nextOffset() {
    return nextOffset;
  }

  /** The next batch, or null at the end. It does not point into the array that is being read. */
  public @Nullable RecordBatch next() {
    if (position == end) {
      return null;
    }
    BatchHeader header = BatchHeader.read(data, position, end - position);
    byte[] records =
        BatchCodecs.decompress(
            header.codec(),
            data,
            position + BatchHeader.BYTES,
            header.batchBytes() - BatchHeader.BYTES);
    RecordBatch batch = parse(header, records, nextOffset);
    pass(header);
    return batch;
  }

  /**
   * Passes over the batches whose records all lie below the offset, without decompressing them.
   * Their CRCs are still checked, since a wrong record count would shift every later offset.
   */
  public void skipTo(long offset) {
    while (position < end && nextOffset < offset) {
      BatchHeader header = BatchHeader.read(data, position, end - position);
      if (nextOffset + header.recordCount() > offset) {
        return;
      }
      pass(header);
    }
  }

  private void pass(BatchHeader header) {
    position += header.batchBytes();
    nextOffset += header.recordCount();
  }

  private static RecordBatch parse(BatchHeader header, byte[] records, long baseOffset) {
    int count = header.recordCount();
    if (count > records.length / MIN_RECORD_BYTES) {
      throw CORRUPT.error("a batch claims %d records in %d bytes", count, records.length);
    }
    checkItems(count);
    LongVector offsets = new LongVector(count);
    LongVector timestamps = new LongVector(count);
    BytesVector keys = BytesVector.over(records, count);
    BytesVector values = BytesVector.over(records, count);
    List<BytesVector> pair = List.of(BytesVector.over(records, 0), BytesVector.over(records, 0));
    ListVector headers = new ListVector(StructVector.wrap(pair, 0), count);

    ByteCursor in = new ByteCursor("a record", records, 0, records.length);
    for (int row = 0; row < count; row++) {
      long length = in.signedVarint();
      int start = in.position();
      in.take(1); // attributes, which Kafka does not use
      long millis = header.timestamp(in.signedVarint());
      if (!BatchHeader.fitsInMicros(millis)) {
        throw CORRUPT.error("record %d of a batch has timestamp %d, out of range", row, millis);
      }
      if (in.signedVarint() != row) {
        throw CORRUPT.error("record %d of a batch is out of sequence", row);
      }
      offsets.append(baseOffset + row);
      timestamps.append(millis * 1000);
      readField(in, keys);
      readField(in, values);
      readHeaders(in, headers);
      if (in.position() - start != length) {
        throw CORRUPT.error("record %d of a batch is not the %d bytes it claims", row, length);
      }
    }
    if (in.remaining() > 0) {
      throw CORRUPT.error("a batch has %d bytes after its last record", in.remaining());
    }
    return new RecordBatch(offsets, timestamps, keys, values, headers, header.isLogAppendTime());
  }

  /** An item takes far more room in vectors than it may in the batch. */
  private static void checkItems(long count) {
    if (count > Limit.BATCH_ITEMS.most()) {
      throw CORRUPT.error("a batch cannot be read: %s", Limit.BATCH_ITEMS.refusal());
    }
  }

  private static void readField(ByteCursor in, BytesVector target) {
    long length = in.signedVarint();
    if (length == -1) {
      target.appendNull();
    } else {
      target.appendSlice(in.take(length), (int) length);
    }
  }

  private static void readHeaders(ByteCursor in, ListVector headers) {
    long count = in.signedVarint();
    if (count == 0) {
      headers.appendNull();
      return;
    }
    if (count < 0) {
      throw CORRUPT.error("a record claims %d headers", count);
    }
    StructVector pairs = (StructVector) headers.elements();
    checkItems(count);
    checkItems(pairs.size() + count);
    BytesVector keys = (BytesVector) pairs.field(0);
    BytesVector values = (BytesVector) pairs.field(1);
    for (long i = 0; i < count; i++) {
      long keyLength = in.signedVarint();
      keys.appendSlice(in.take(keyLength), (int) keyLength);
      readField(in, values);
      pairs.finishRow();
    }
    headers.finishList();
  }
}
