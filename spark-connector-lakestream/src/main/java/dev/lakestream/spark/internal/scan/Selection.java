package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.catalog.StreamDescriptor;
import java.util.List;
import java.util.stream.IntStream;

/** The partitions of one stream that a scan reads. */
public record Selection(StreamDescriptor stream, List<Integer> partitions) {
  public static Selection whole(StreamDescriptor stream) {
    return new Selection(stream, IntStream.range(0, stream.partitionCount()).boxed().toList());
  }
}
