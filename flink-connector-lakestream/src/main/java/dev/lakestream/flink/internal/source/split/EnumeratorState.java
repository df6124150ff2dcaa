package dev.lakestream.flink.internal.source.split;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the enumerator keeps in a checkpoint.
 *
 * @param partitions for each stream, the partitions that have been given a split
 * @param unassigned the splits that no reader has yet
 */
public record EnumeratorState(
    Map<StreamRef, Set<Integer>> partitions, List<PartitionSplit> unassigned) {}
