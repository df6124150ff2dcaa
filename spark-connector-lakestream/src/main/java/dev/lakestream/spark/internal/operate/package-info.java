/** The core's system tables and procedures, in Spark's types. */
package dev.lakestream.spark.internal.operate;
