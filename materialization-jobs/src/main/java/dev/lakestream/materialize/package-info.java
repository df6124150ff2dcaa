/**
 * The Flink job that compacts streams' WAL into Parquet and commits it to their index and tables,
 * and that merges, trims and cleans them.
 */
package dev.lakestream.materialize;
