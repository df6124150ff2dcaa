package dev.lakestream.internal.wal;

/** One Kafka record batch, ready to store. Times are milliseconds since the epoch. */
@SuppressWarnings("ArrayRecordComponent")
public record WalEntry(byte[] payload, int recordCount, long minTimestamp, long maxTimestamp) {}
