package dev.lakestream.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads partitions of a stream, each in order, and follows them as they grow. For one thread. */
public interface StreamReader extends AutoCloseable {
  /**
   * The next records, all of one partition. Empty only if the reader has caught up and nothing came
   * within the timeout.
   *
   * @throws LakestreamException of kind {@code DATA_LOSS} if the next offset was trimmed
   */
  List<StreamRecord> poll(Duration timeout);

  /** For each partition, the offset to resume from after the records returned so far. */
  Map<Integer, Long> positions();

  @Override
  void close();
}
