package dev.lakestream.internal.catalog;

import dev.lakestream.api.StreamId;
import java.io.Serializable;

/**
 * One stream, as engine state must name it.
 *
 * @param incarnation tells it from streams that had or will have the same name
 */
public record StreamRef(StreamId id, String incarnation) implements Serializable {}
