package dev.lakestream.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as it was written, with its place in the stream. */
public interface StreamRecord {
  StreamId stream();

  int partition();

  /** Offsets rise within a partition, but may leave gaps. A gap is not a loss. */
  long offset();

  long timestampMillis();

  /** A new copy on each call. */
  byte @Nullable [] key();

  /** A new copy on each call; null for a tombstone. */
  byte @Nullable [] value();

  List<Header> headers();
}
