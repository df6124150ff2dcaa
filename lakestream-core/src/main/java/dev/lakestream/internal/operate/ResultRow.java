package dev.lakestream.internal.operate;

import org.jspecify.annotations.Nullable;

/** A row of a system table, or of what a procedure returns. */
public interface ResultRow {
  int size();

  /** A Boolean, Integer, Long, String or Instant, as the column's type says. */
  @Nullable Object get(int column);
}
