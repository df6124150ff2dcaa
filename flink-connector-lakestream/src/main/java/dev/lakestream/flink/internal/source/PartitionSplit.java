package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogRef;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * What is left to read of one partition.
 *
 * @param incarnation tells the stream from others that had or will have its name
 * @param offset the next to read
 * @param until the first not to read, or {@link LogIndex#UNBOUNDED}
 */
public record PartitionSplit(LogRef log, String incarnation, long offset, long until)
    implements SourceSplit {

  @Override
  public String splitId() {
    return log.stream() + "-" + log.partition();
  }

  StreamRef stream() {
    return new StreamRef(log.stream(), incarnation);
  }

  PartitionSplit at(long nextOffset) {
    return new PartitionSplit(log, incarnation, nextOffset, until);
  }
}
