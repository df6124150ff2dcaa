/** The benchmark's Flink jobs, on Lakestream and on Kafka. */
package dev.lakestream.bench.flink;
