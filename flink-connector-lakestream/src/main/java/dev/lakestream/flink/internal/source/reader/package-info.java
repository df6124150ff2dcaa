/** Reads splits: one thread fetches and decodes, and the task's thread emits. */
package dev.lakestream.flink.internal.source.reader;
