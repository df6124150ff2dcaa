package dev.lakestream.api;

import java.io.Serializable;

/** Where a record is in its stream. */
public record Position(int partition, long offset) implements Serializable {}
