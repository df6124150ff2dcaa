package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.internal.log.CompactedRange;
import java.io.Serializable;
import java.util.List;

/** Neighbouring ranges of one partition, in offset order, that are to become one. */
public record MergeTask(StreamRef stream, List<CompactedRange> ranges) implements Serializable {}
