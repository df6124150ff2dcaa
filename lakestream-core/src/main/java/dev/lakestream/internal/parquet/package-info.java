/**
 * Vectors to and from Parquet files in an object store. The same files are Iceberg's and Delta's
 * data files. Nothing here loads iceberg-parquet, which may clash with an engine's shaded copy, or
 * builds a Hadoop configuration, which is slow.
 */
package dev.lakestream.internal.parquet;
