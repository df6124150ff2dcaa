/** Copies as Delta tables. Not API. */
package dev.lakestream.materialize.internal.delta;
