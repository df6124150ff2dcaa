/** Reads a stream as a SQL table. */
package dev.lakestream.flink.internal.table.source;
