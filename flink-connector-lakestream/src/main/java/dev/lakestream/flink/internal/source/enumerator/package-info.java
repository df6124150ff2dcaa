/** Finds what there is to read, and shares it among the readers. */
package dev.lakestream.flink.internal.source.enumerator;
