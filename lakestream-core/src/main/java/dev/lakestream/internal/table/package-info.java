/** Keeps a stream's tables in step with its journal, whatever their format. */
package dev.lakestream.internal.table;
