/**
 * The first stage, a Flink source: its enumerator plans tasks, and its readers write their files.
 */
package dev.lakestream.materialize.internal.compact;
