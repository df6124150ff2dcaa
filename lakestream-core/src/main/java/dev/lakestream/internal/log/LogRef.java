package dev.lakestream.internal.log;

import dev.lakestream.api.StreamId;
import java.io.Serializable;

/** A partition and the log that holds it. A log id is never used again, even if the name is. */
public record LogRef(StreamId stream, int partition, long logId) implements Serializable {
  @Override
  public String toString() {
    return "partition " + partition + " of stream " + stream;
  }
}
