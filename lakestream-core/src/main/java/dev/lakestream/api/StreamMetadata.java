package dev.lakestream.api;

import java.util.Map;

/** A stream as it was when it was loaded. */
public interface StreamMetadata {
  StreamId id();

  int partitionCount();

  /** As a SQL column list. */
  String columns();

  /** The options that were set, and always {@code partitions}. */
  Map<String, String> options();
}
