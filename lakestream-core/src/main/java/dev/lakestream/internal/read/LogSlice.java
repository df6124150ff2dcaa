package dev.lakestream.internal.read;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;

/**
 * The offsets [from, until) of one partition.
 *
 * @param until {@link LogIndex#UNBOUNDED} to follow the log for ever
 */
public record LogSlice(StreamDescriptor stream, int partition, long from, long until) {
  public LogRef log() {
    return stream.log(partition);
  }
}
