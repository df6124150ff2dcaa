/** Copies as Parquet files: all that Iceberg and Delta do alike. Not API. */
package dev.lakestream.materialize.internal.files;
