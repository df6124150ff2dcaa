/** The benchmark's Spark queries, on Lakestream and on Kafka. */
package dev.lakestream.bench.spark;
