package dev.lakestream.internal.write;

import dev.lakestream.api.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to one stream, keeping their order within each partition. After a failure to
 * store any, every call fails, so that no later record can overtake a lost one.
 */
public interface RecordWriter extends AutoCloseable {
  /** Lets the writer choose: by the key's hash as Kafka does, or one partition for each flush. */
  int ANY_PARTITION = -1;

  /**
   * Copies the record into the writer's buffer. Blocks while too many uploads are in flight.
   *
   * @param timestampMillis from 1970 to the year 9999
   * @param key its first {@code keyLength} bytes are the key; likewise for the value
   */
  void append(
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      int keyLength,
      byte @Nullable [] value,
      int valueLength,
      List<Header> headers);

  /** Returns when all that was appended is durable. */
  void flush();

  /** Discards what has not been flushed. */
  @Override
  void close();
}
