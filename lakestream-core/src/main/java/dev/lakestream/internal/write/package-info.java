/**
 * Appending: records become batches, batches become WAL objects, and the index makes them visible.
 */
package dev.lakestream.internal.write;
