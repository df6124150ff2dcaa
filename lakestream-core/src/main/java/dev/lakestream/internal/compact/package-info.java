/** Compaction: choosing ranges of the WAL, writing them as Parquet, and publishing the result. */
package dev.lakestream.internal.compact;
