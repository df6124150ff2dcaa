package dev.lakestream.api;

import java.util.Map;
import java.util.Optional;

/** A stream as it was when it was loaded. */
public interface StreamMetadata {
  /** Its name. */
  StreamId id();

  /** Partitions are numbered from 0 up to below this. */
  int partitionCount();

  /** As a SQL column list. */
  String columns();

  /** The options that were set, and always {@code partitions}. */
  Map<String, String> options();

  /**
   * The schema that producers write values by: its option {@code schema}, or else the .avsc or
   * .proto text of an Avro or Protobuf stream's columns.
   */
  Optional<String> valueSchema();

  /** The .avsc or .proto text of an Avro or Protobuf stream's keys, if it has key columns. */
  Optional<String> keySchema();
}
