/** The sink as SQL sees it: its options, its metadata columns, and how rows become records. */
package dev.lakestream.flink.internal.table.sink;
