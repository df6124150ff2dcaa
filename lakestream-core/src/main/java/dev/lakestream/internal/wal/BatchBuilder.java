package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.Header;
import dev.lakestream.internal.vector.ByteBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers records into one Kafka batch after another. Not safe for several threads at once. */
public final class BatchBuilder {
  // A writer holds a builder for each partition, so an empty one must stay small.
  private static final int INITIAL_BYTES = 256;

  private static final byte[] NO_HEADERS = {0};

  private final ByteBuilder records = new ByteBuilder(INITIAL_BYTES);
  private int recordCount;
  private long baseTimestamp;
  private long minTimestamp = Long.MAX_VALUE;
  private long maxTimestamp = Long.MIN_VALUE;

  /**
   * Copies a record in. The key and value start at index 0 of their arrays, and the length of a
   * null one is ignored. A record that is refused leaves the batch as it was.
   */
  public void append(
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers) {
    if (!BatchHeader.fitsInMicros(timestampMillis)) {
      throw INVALID.error(
          "The record timestamp %d is out of range. Give milliseconds since the epoch.",
          timestampMillis);
    }
    if (recordCount == 0) {
      baseTimestamp = timestampMillis;
    }
    long timestampDelta = timestampMillis - baseTimestamp;
    byte[] encodedHeaders = headers.isEmpty() ? NO_HEADERS : encode(headers);
    long bodyBytes =
        1L // attributes
            + Varints.signedSize(timestampDelta)
            + Varints.signedSize(recordCount)
            + fieldSize(key, keyLength)
            + fieldSize(value, valueLength)
            + encodedHeaders.length;
    long recordBytes = Varints.signedSize(bodyBytes) + bodyBytes;
    if (recordBytes > BatchReader.MAX_BATCH_BYTES - records.size()) {
      throw INVALID.error(
          "A record of %d bytes takes its batch past the limit of %d bytes. Write smaller records.",
          recordBytes, BatchReader.MAX_BATCH_BYTES);
    }

    byte[] target = records.reserve((int) recordBytes);
    int position = Varints.putSigned(target, records.size(), bodyBytes);
    target[position++] = 0;
    position = Varints.putSigned(target, position, timestampDelta);
    position = Varints.putSigned(target, position, recordCount);
    position = putField(target, position, key, keyLength);
    position = putField(target, position, value, valueLength);
    System.arraycopy(encodedHeaders, 0, target, position, encodedHeaders.length);
    records.setSize(position + encodedHeaders.length);

    recordCount++;
    minTimestamp = Math.min(minTimestamp, timestampMillis);
    maxTimestamp = Math.max(maxTimestamp, timestampMillis);
  }

  public int recordCount() {
    return recordCount;
  }

  /** The records' size before compression, which {@link BatchReader#MAX_BATCH_BYTES} limits. */
  public int sizeInBytes() {
    return records.size();
  }

  /** The memory that it holds, and keeps from one batch to the next. */
  public int capacity() {
    return records.array().length;
  }

  /** Compresses the records, of which there must be some, and starts an empty batch. */
  public WalEntry finish(Compression compression) {
    return finish(compression, new ByteBuilder(0));
  }

  /** The same, in working space that the caller uses again. */
  public WalEntry finish(Compression compression, ByteBuilder batch) {
    if (recordCount == 0) {
      throw new IllegalStateException("A batch needs at least one record");
    }
    batch.setSize(0);
    batch.reserve(BatchHeader.BYTES);
    batch.setSize(BatchHeader.BYTES);
    int codec = BatchCodecs.compress(compression, records.array(), records.size(), batch);
    byte[] payload = batch.toArray();
    new BatchHeader(payload.length, codec, baseTimestamp, maxTimestamp, recordCount)
        .writeTo(payload);
    WalEntry entry = new WalEntry(payload, recordCount, minTimestamp, maxTimestamp);
    reset();
    return entry;
  }

  private void reset() {
    records.setSize(0);
    recordCount = 0;
    minTimestamp = Long.MAX_VALUE;
    maxTimestamp = Long.MIN_VALUE;
  }

  private static long fieldSize(byte @Nullable [] bytes, int length) {
    return bytes == null ? 1 : (long) Varints.signedSize(length) + length;
  }

  private static int putField(byte[] target, int position, byte @Nullable [] bytes, int length) {
    if (bytes == null) {
      return Varints.putSigned(target, position, -1);
    }
    int start = Varints.putSigned(target, position, length);
    System.arraycopy(bytes, 0, target, start, length);
    return start + length;
  }

  private static byte[] encode(List<Header> headers) {
    ByteBuilder out = new ByteBuilder(64);
    Varints.writeSigned(out, headers.size());
    for (Header header : headers) {
      writeField(out, header.key().getBytes(UTF_8));
      writeField(out, header.value());
    }
    return out.toArray();
  }

  private static void writeField(ByteBuilder out, byte @Nullable [] bytes) {
    Varints.writeSigned(out, bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      out.write(bytes);
    }
  }
}
