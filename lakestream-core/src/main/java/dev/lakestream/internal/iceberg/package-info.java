/** A stream's compacted files as Iceberg tables: one of its rows, and one of its dead letters. */
package dev.lakestream.internal.iceberg;
