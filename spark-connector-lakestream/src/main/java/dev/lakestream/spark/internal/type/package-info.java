/** Column types and vectors, as Spark sees them. */
package dev.lakestream.spark.internal.type;
