package dev.lakestream.api;

import java.util.concurrent.CompletableFuture;

/**
 * Appends to a stream. Any number of writers, in any number of processes, may append at once; each
 * one's records keep their order within a partition. Safe from any thread.
 *
 * <p>Once a write has failed, the writer refuses all others. Records that it did not acknowledge
 * may or may not be in the stream.
 */
public interface StreamWriter extends AutoCloseable {
  /**
   * Buffers the message, blocking while too many uploads are in flight. The future completes after
   * the next flush, which is within 250 ms, or 5 ms on the latency profile, when the record is
   * durable and visible. Callbacks run on a thread of this writer's own.
   */
  CompletableFuture<Position> write(Message message);

  /** Returns when every record written so far is durable and visible. */
  void flush();

  /** Flushes, then frees the writer. */
  @Override
  void close();
}
