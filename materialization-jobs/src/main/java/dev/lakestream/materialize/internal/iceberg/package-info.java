/** Copies as Iceberg tables. Not API. */
package dev.lakestream.materialize.internal.iceberg;
