package dev.lakestream.internal.verify;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.log.LogRef;
import org.jspecify.annotations.Nullable;

/**
 * Where a finding is. What does not apply is null.
 *
 * @param endOffset exclusive
 * @param object an object's address, a metadata record's key, a table or a transaction
 */
public record Place(
    @Nullable StreamId stream,
    @Nullable Integer partition,
    @Nullable Long startOffset,
    @Nullable Long endOffset,
    @Nullable String object) {
  static final Place WAREHOUSE = new Place(null, null, null, null, null);

  static Place of(StreamId stream) {
    return new Place(stream, null, null, null, null);
  }

  static Place of(LogRef log) {
    return new Place(log.stream(), log.partition(), null, null, null);
  }

  static Place of(LogRef log, long startOffset, long endOffset) {
    return new Place(log.stream(), log.partition(), startOffset, endOffset, null);
  }

  Place at(String name) {
    return new Place(stream, partition, startOffset, endOffset, name);
  }

  @Override
  public String toString() {
    return (stream == null ? "the warehouse" : "stream " + stream)
        + (partition == null ? "" : ", partition " + partition)
        + (endOffset == null ? "" : ", offsets " + startOffset + " to " + (endOffset - 1))
        + (object == null ? "" : ", " + object);
  }
}
