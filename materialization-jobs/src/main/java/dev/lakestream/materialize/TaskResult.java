package dev.lakestream.materialize;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.CompactedRange;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;

/** The ranges of one task, which travel to the committer as one record. */
record TaskResult(StreamRef stream, List<CompactedRange> ranges) {
  static TaskResult parse(byte[] bytes) {
    return StoredJson.read(bytes, TaskResult.class, "the result of a compaction task");
  }

  byte[] toBytes() {
    return StoredJson.write(this);
  }
}
