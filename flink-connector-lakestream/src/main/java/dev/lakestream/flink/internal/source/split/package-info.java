/** What passes between the enumerator and the readers, and its stored forms. */
package dev.lakestream.flink.internal.source.split;
