package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.UUID;

/**
 * A writer's checkpointed state, the same under every guarantee.
 *
 * @param nextSequence the lineage's transactions from this number on are newer than the state
 */
public record WriterState(StreamRef stream, UUID lineage, long nextSequence) {}
