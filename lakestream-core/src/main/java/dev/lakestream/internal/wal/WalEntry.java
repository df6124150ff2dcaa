package dev.lakestream.internal.wal;

/** One Kafka record batch, ready to store. Times are milliseconds since the epoch. */
@SuppressWarnings("ArrayRecordComponent")
public record WalEntry(byte[] payload, int recordCount, long minTimestamp, long maxTimestamp) {
  /** The same batch with one time for all its records, as a broker would stamp it. */
  public WalEntry withLogAppendTime(long millis) {
    byte[] stamped = payload.clone();
    BatchHeader.read(payload, 0, payload.length).withLogAppendTime(millis).writeTo(stamped);
    return new WalEntry(stamped, recordCount, millis, millis);
  }
}
