/** The {@code lakestream} SQL connector: its factory, its types, and what its two sides share. */
package dev.lakestream.flink.internal.table;
