package dev.lakestream.api;

import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A record to write. Immutable, though its arrays are not copied until it is written. */
public final class Message {
  private final byte @Nullable [] key;
  private final byte @Nullable [] value;
  private final List<Header> headers;
  private final OptionalLong timestampMillis;
  private final OptionalInt partition;

  private Message(
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers,
      OptionalLong timestampMillis,
      OptionalInt partition) {
    this.key = key;
    this.value = value;
    this.headers = headers;
    this.timestampMillis = timestampMillis;
    this.partition = partition;
  }

  /** A message with no key. */
  public static Message of(byte @Nullable [] value) {
    return of(null, value);
  }

  /** The key picks the partition, as it does in Kafka. A null value is a tombstone. */
  public static Message of(byte @Nullable [] key, byte @Nullable [] value) {
    return new Message(key, value, List.of(), OptionalLong.empty(), OptionalInt.empty());
  }

  /** A copy with these headers in place of its own. */
  public Message withHeaders(List<Header> newHeaders) {
    return new Message(key, value, List.copyOf(newHeaders), timestampMillis, partition);
  }

  /** Without this, the record gets the time at which it is written. */
  public Message withTimestamp(long millis) {
    return new Message(key, value, headers, OptionalLong.of(millis), partition);
  }

  /** Sends it to this partition, whatever its key. */
  public Message withPartition(int index) {
    if (index < 0) {
      throw LakestreamException.Kind.INVALID.error(
          "Cannot write to partition %d. Partitions count from 0.", index);
    }
    return new Message(key, value, headers, timestampMillis, OptionalInt.of(index));
  }

  /** The array that was given, or null. */
  public byte @Nullable [] key() {
    return key;
  }

  /** The array that was given; null for a tombstone. */
  public byte @Nullable [] value() {
    return value;
  }

  /** In order. */
  public List<Header> headers() {
    return headers;
  }

  /** Milliseconds since 1970, if a time was given. */
  public OptionalLong timestampMillis() {
    return timestampMillis;
  }

  /** The partition, if one was given. */
  public OptionalInt partition() {
    return partition;
  }
}
