/**
 * Reads: their options, which offsets they cover, how those are cut into tasks, and what a task
 * does.
 */
package dev.lakestream.spark.internal.scan;
