/**
 * Records in Avro's binary encoding. The library parses schemas; the bytes are read and written
 * here.
 */
package dev.lakestream.internal.codec.avro;
