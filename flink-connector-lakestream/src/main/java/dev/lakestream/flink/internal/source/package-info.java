/** The source: an enumerator that makes a split of each partition, and readers that scan them. */
package dev.lakestream.flink.internal.source;
