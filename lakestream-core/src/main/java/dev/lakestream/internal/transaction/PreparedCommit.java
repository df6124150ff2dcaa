package dev.lakestream.internal.transaction;

import dev.lakestream.internal.catalog.StreamRef;
import java.io.Serializable;

/**
 * A transaction whose objects are all uploaded. It can be committed at any later time, by anyone.
 */
public record PreparedCommit(StreamRef stream, String stagingId) implements Serializable {}
