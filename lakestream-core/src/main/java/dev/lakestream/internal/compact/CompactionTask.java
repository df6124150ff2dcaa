package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamRef;
import java.io.Serializable;

/** The offsets [from, until) of one partition, both on index record boundaries. */
public record CompactionTask(StreamRef stream, int partition, long from, long until)
    implements Serializable {}
