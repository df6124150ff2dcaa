/** The Spark connector: a catalog of streams, and the {@code lakestream} data source. */
package dev.lakestream.spark;
