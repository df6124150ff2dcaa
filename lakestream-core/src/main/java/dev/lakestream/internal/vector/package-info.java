/**
 * Columns in memory. Codecs and Parquet fill them and read them; each engine wraps them in its own
 * row or vector type, so that no value is converted twice.
 */
package dev.lakestream.internal.vector;
