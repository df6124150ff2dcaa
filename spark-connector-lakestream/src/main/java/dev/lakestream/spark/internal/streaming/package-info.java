/** The Structured Streaming source: its offsets, the size of its batches, and real-time mode. */
package dev.lakestream.spark.internal.streaming;
