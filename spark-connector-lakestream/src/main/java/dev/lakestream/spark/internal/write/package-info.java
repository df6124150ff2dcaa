/** Batch and streaming writes: rows become records, and a job's or an epoch's commit as one. */
package dev.lakestream.spark.internal.write;
