package dev.lakestream.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as it was written, with its place in the stream. */
public interface StreamRecord {
  /** The stream that it was read from. */
  StreamId stream();

  /** Counted from 0. */
  int partition();

  /** Offsets rise within a partition, but may leave gaps. A gap is not a loss. */
  long offset();

  /** The time that its writer gave it, in milliseconds since 1970. */
  long timestampMillis();

  /** A new copy on each call. */
  byte @Nullable [] key();

  /** A new copy on each call; null for a tombstone. */
  byte @Nullable [] value();

  /** In the order written. */
  List<Header> headers();
}
