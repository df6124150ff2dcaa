package dev.lakestream.api;

import java.util.List;

/** A named position in a log that outlives its process. For one thread. */
public interface Cursor extends AutoCloseable {
  /**
   * Up to {@code maxRecords} records from the {@link #position()} on. Empty at the end of the log.
   */
  List<StreamRecord> read(int maxRecords);

  /** The next offset to read. */
  long position();

  /** Moves the position, without storing it. */
  void seek(long offset);

  /** Stores, durably, that the records up to and including this offset are dealt with. */
  void acknowledge(long offset);

  @Override
  void close();
}
