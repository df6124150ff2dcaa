package dev.lakestream.flink.internal.source.split;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * What is left to read of one partition, or in batch mode of a piece of one.
 *
 * @param incarnation tells the stream from others that had or will have its name
 * @param offset the next to read
 * @param until the first not to read, or {@link LogIndex#UNBOUNDED}
 */
public record PartitionSplit(LogRef log, String incarnation, long offset, long until)
    implements SourceSplit {

  /** The log's id tells it from the partition of a successor, and its end from other pieces. */
  @Override
  public String splitId() {
    return log.stream()
        + "-"
        + log.partition()
        + "-log"
        + log.logId()
        + (isBounded() ? "-until" + until : "");
  }

  public StreamRef stream() {
    return new StreamRef(log.stream(), incarnation);
  }

  public boolean isBounded() {
    return until != LogIndex.UNBOUNDED;
  }

  public PartitionSplit at(long nextOffset) {
    return new PartitionSplit(log, incarnation, nextOffset, until);
  }

  /** In the order in which the streams first come. */
  public static Map<StreamRef, List<PartitionSplit>> byStream(Stream<PartitionSplit> splits) {
    return splits.collect(
        Collectors.groupingBy(PartitionSplit::stream, LinkedHashMap::new, Collectors.toList()));
  }
}
