/**
 * A stream's journal: the one place where compactions are decided. The index and tables follow it.
 */
package dev.lakestream.internal.journal;
