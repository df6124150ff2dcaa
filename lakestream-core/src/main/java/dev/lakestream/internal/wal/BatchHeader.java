package dev.lakestream.internal.wal;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The uncompressed start of a Kafka record batch of magic 2.
 *
 * @param batchBytes the size of the whole batch, this header included
 */
record BatchHeader(
    int batchBytes, int attributes, long baseTimestamp, long maxTimestamp, int recordCount) {
  static final int BYTES = 61;

  /** The furthest from the epoch that a time in milliseconds still fits as microseconds. */
  private static final long TIMESTAMP_LIMIT = Long.MAX_VALUE / 1000;

  // Where the fields lie.
  private static final int BASE_OFFSET = 0;
  private static final int LENGTH = 8;
  private static final int LEADER_EPOCH = 12;
  private static final int MAGIC = 16;
  private static final int CRC = 17;
  private static final int ATTRIBUTES = 21;
  private static final int LAST_OFFSET_DELTA = 23;
  private static final int BASE_TIMESTAMP = 27;
  private static final int MAX_TIMESTAMP = 35;
  private static final int PRODUCER_ID = 43;
  private static final int PRODUCER_EPOCH = 51;
  private static final int BASE_SEQUENCE = 53;
  private static final int RECORD_COUNT = 57;

  // The bits of the attributes.
  private static final int CODEC = 0x07;
  private static final int LOG_APPEND_TIME = 0x08;
  private static final int TRANSACTIONAL = 0x10;
  private static final int CONTROL = 0x20;

  private static final byte SUPPORTED_MAGIC = 2;

  /** Reads the header of the batch at {@code start}, and checks the whole batch against its CRC. */
  static BatchHeader read(byte[] data, int start, int available) {
    ByteBuffer batch = ByteBuffer.wrap(data, start, available).slice();
    if (available > MAGIC && batch.get(MAGIC) != SUPPORTED_MAGIC) {
      throw CORRUPT.error("a batch has magic %d, and only magic 2 can be read", batch.get(MAGIC));
    }
    if (available < BYTES) {
      throw CORRUPT.error("a batch header is cut short at %d of %d bytes", available, BYTES);
    }
    long batchBytes = (long) LEADER_EPOCH + batch.getInt(LENGTH);
    if (batchBytes < BYTES || batchBytes > available) {
      throw CORRUPT.error("a batch claims %d bytes where %d remain", batchBytes, available);
    }
    if (batch.getInt(CRC) != checksum(data, start, (int) batchBytes)) {
      throw CORRUPT.error("a batch does not match its CRC");
    }
    if (batch.getLong(BASE_OFFSET) != 0) {
      throw CORRUPT.error("a batch has base offset %d, not 0", batch.getLong(BASE_OFFSET));
    }
    int attributes = batch.getShort(ATTRIBUTES);
    if ((attributes & (TRANSACTIONAL | CONTROL)) != 0) {
      throw CORRUPT.error("a batch is transactional or a control batch, which no log may hold");
    }
    int recordCount = batch.getInt(RECORD_COUNT);
    long offsetCount = batch.getInt(LAST_OFFSET_DELTA) + 1L;
    if (recordCount <= 0 || recordCount != offsetCount) {
      throw CORRUPT.error("a batch claims %d records for %d offsets", recordCount, offsetCount);
    }
    return new BatchHeader(
        (int) batchBytes,
        attributes,
        batch.getLong(BASE_TIMESTAMP),
        batch.getLong(MAX_TIMESTAMP),
        recordCount);
  }

  /** Fills in the start of a batch whose records are in place, as the CRC covers them. */
  void writeTo(byte[] batch) {
    ByteBuffer.wrap(batch)
        .putLong(BASE_OFFSET, 0)
        .putInt(LENGTH, batchBytes - LEADER_EPOCH)
        .putInt(LEADER_EPOCH, -1)
        .put(MAGIC, SUPPORTED_MAGIC)
        .putShort(ATTRIBUTES, (short) attributes)
        .putInt(LAST_OFFSET_DELTA, recordCount - 1)
        .putLong(BASE_TIMESTAMP, baseTimestamp)
        .putLong(MAX_TIMESTAMP, maxTimestamp)
        .putLong(PRODUCER_ID, -1)
        .putShort(PRODUCER_EPOCH, (short) -1)
        .putInt(BASE_SEQUENCE, -1)
        .putInt(RECORD_COUNT, recordCount)
        .putInt(CRC, checksum(batch, 0, batchBytes));
  }

  int codec() {
    return attributes & CODEC;
  }

  /** A record's time in milliseconds. A broker's stamp on the batch overrides the record's own. */
  long timestamp(long delta) {
    return isLogAppendTime() ? maxTimestamp : baseTimestamp + delta;
  }

  boolean isLogAppendTime() {
    return (attributes & LOG_APPEND_TIME) != 0;
  }

  BatchHeader withLogAppendTime(long millis) {
    return new BatchHeader(
        batchBytes, attributes | LOG_APPEND_TIME, baseTimestamp, millis, recordCount);
  }

  static boolean fitsInMicros(long millis) {
    return millis >= -TIMESTAMP_LIMIT && millis <= TIMESTAMP_LIMIT;
  }

  private static int checksum(byte[] data, int start, int batchBytes) {
    CRC32C crc = new CRC32C();
    crc.update(data, start + ATTRIBUTES, batchBytes - ATTRIBUTES);
    return (int) crc.getValue();
  }
}
