/** Batch reads: which offsets to read, how they are cut into tasks, and what a task does. */
package dev.lakestream.spark.internal.scan;
