package dev.lakestream.internal.parquet;

import java.io.Serializable;

/** A finished Parquet file in an object store. Its size is in bytes. */
public record ParquetObject(String key, long size, long rowCount) implements Serializable {}
