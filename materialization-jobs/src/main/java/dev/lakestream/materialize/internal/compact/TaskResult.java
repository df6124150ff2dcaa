package dev.lakestream.materialize.internal.compact;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.journal.DataFileKeys;
import dev.lakestream.internal.journal.Removal;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one task wrote and what that took, which travels to the committer as one record. */
public record TaskResult(
    StreamRef stream,
    List<CompactedRange> ranges,
    List<Removal> merges,
    boolean failed,
    long objectRequests,
    long metadataRequests) {

  public static TaskResult parse(byte[] bytes) {
    return StoredJson.read(bytes, TaskResult.class, "the result of a materialization task");
  }

  byte[] toBytes() {
    return StoredJson.write(this);
  }

  /** When the first of its files was begun. Null if it has nothing to commit. */
  @Nullable Long begunMillis() {
    if (ranges.isEmpty() && merges.isEmpty()) {
      return null;
    }
    return Stream.concat(ranges.stream(), merges.stream().map(Removal::added))
        .flatMap(range -> Objects.requireNonNull(range).files().stream())
        .mapToLong(file -> DataFileKeys.begunMillis(file.key()))
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
