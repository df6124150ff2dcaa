/** Carries a stream's records to the target of each of its copies. Not API. */
package dev.lakestream.materialize.internal.copy;
