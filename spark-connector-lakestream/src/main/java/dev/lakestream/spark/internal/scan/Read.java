package dev.lakestream.spark.internal.scan;

import dev.lakestream.internal.warehouse.WarehouseConfig;

/**
 * What a user asked to read, before Spark pushes anything down.
 *
 * @param projection every column, the hidden ones last
 */
public record Read(
    WarehouseConfig config, Subject subject, ReadOptions options, Projection<?> projection) {}
