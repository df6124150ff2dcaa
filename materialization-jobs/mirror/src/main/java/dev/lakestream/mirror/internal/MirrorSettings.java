package dev.lakestream.mirror.internal;

import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.io.Serializable;
import java.time.Duration;
import java.util.regex.Pattern;

/** The job's command line, checked. */
public record MirrorSettings(
    WarehouseConfig warehouse,
    KafkaSettings kafka,
    Pattern topics,
    Pattern groups,
    StreamTemplate streams,
    boolean once,
    Duration commitInterval,
    Duration discoveryInterval,
    Duration retryFor,
    boolean skipDeleted,
    boolean skipInvalid)
    implements Serializable {}
