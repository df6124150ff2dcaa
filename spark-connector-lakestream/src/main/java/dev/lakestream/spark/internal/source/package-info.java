/** The {@code lakestream} format, which reads records as bytes, like Spark's Kafka source. */
package dev.lakestream.spark.internal.source;
