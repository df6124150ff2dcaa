package dev.lakestream.flink.internal.source;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.List;
import java.util.Map;

/**
 * What the enumerator keeps in a checkpoint.
 *
 * @param partitionCounts for each stream, how many of its partitions have been given a split
 * @param unassigned the splits that no reader has yet
 */
public record EnumeratorState(
    Map<StreamRef, Integer> partitionCounts, List<PartitionSplit> unassigned) {

  static final EnumeratorState EMPTY = new EnumeratorState(Map.of(), List.of());
}
