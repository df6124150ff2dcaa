/** Turns a WAL section or a compacted file into batches, of records or of typed rows. */
package dev.lakestream.internal.read.decode;
