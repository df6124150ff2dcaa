package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.store.StoredJson;
import java.util.List;
import java.util.Map;

/** What one attempt of a task has uploaded to one stream: each partition's sections, in order. */
public record StagedOutput(StreamRef stream, Map<Integer, List<WalSection>> sections) {
  public byte[] toBytes() {
    return StoredJson.write(this);
  }

  public static StagedOutput fromBytes(byte[] bytes) {
    return StoredJson.read(bytes, StagedOutput.class, "a task's result");
  }
}
