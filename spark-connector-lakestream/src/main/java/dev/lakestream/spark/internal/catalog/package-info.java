/** Streams as the tables of a Spark catalog, and what DDL may say about them. */
package dev.lakestream.spark.internal.catalog;
