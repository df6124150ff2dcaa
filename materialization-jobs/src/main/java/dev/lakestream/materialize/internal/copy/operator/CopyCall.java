package dev.lakestream.materialize.internal.copy.operator;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.copy.CopyOptions;
import dev.lakestream.internal.copy.CopyPolicy;
import dev.lakestream.internal.store.StoredJson;
import java.util.Map;

/**
 * Asks the subtask that has a copy to look at it.
 *
 * @param lane copies of one lane share threads
 */
public record CopyCall(StreamRef stream, String copy, String lane) {
  static CopyCall of(StreamRef stream, CopyPolicy policy) {
    // Taken as typed: the copy's own turn reports an option that is wrong.
    Map<String, String> options = policy.options();
    return new CopyCall(
        stream,
        policy.name(),
        options.getOrDefault(
            CopyOptions.CONNECTION.key(), options.getOrDefault(CopyOptions.TARGET.key(), "")));
  }

  public static CopyCall parse(byte[] bytes) {
    return StoredJson.read(bytes, CopyCall.class, "a call on a copy");
  }

  byte[] toBytes() {
    return StoredJson.write(this);
  }

  /** What tells the copy from all others. */
  public String id() {
    return stream.id() + " " + copy + " " + stream.incarnation();
  }
}
