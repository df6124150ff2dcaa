package dev.lakestream.internal.clean;

import dev.lakestream.internal.catalog.StreamRef;
import java.util.List;
import java.util.Map;

/**
 * What a pass of the {@link Cleaner} deleted, and what it could not clean.
 *
 * @param failures by stream, which may be a dropped one
 * @param sharedFailures those that belong to no stream
 */
public record Cleaned(
    long objects,
    long bytes,
    Map<StreamRef, RuntimeException> failures,
    List<RuntimeException> sharedFailures) {}
