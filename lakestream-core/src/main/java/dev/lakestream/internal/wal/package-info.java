/**
 * The bytes of the write-ahead log, with no I/O: Kafka record batches, and Ursa's objects that hold
 * them. An error about damage gives only the cause, since the caller knows the object and offset.
 */
package dev.lakestream.internal.wal;
