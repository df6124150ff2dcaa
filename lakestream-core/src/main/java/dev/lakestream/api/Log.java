package dev.lakestream.api;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** One partition of a stream. It holds no resource, and is safe from any thread. */
public interface Log {
  /** The first offset that has not been trimmed. */
  long firstOffset();

  /** The offset that the next record will get. */
  long endOffset();

  /** The first offset whose record has that timestamp or a later one. */
  OptionalLong findOffset(long timestampMillis);

  /**
   * Up to {@code maxRecords} records from the offset on; fewer only at the end of the log. For more
   * than an occasional read, a {@link StreamReader} is faster.
   */
  List<StreamRecord> read(long offset, int maxRecords);

  /** Hides the records below the offset from the stream's readers. Its table keeps them. */
  void trim(long firstOffsetKept);

  /** Opens a cursor at its acknowledged position, or at the first offset if it has none. */
  Cursor openCursor(String name);

  /** The acknowledged position of each cursor, by name. */
  Map<String, Long> listCursors();

  /** Forgets the cursor's position. */
  void deleteCursor(String name);
}
