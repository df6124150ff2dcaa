package dev.lakestream.flink.internal.sink;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.List;
import java.util.UUID;

/**
 * A writer's checkpointed state, the same under every guarantee. One count numbers its transactions
 * to all streams, so the state also covers streams that it first writes after the checkpoint.
 *
 * @param nextSequence the lineage's transactions from this number on are newer than the state
 * @param namedStreams those that the sink lists, which must still be the same on a restore
 */
public record WriterState(UUID lineage, long nextSequence, List<StreamRef> namedStreams) {}
