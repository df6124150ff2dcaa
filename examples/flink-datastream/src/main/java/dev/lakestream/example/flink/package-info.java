/** A Flink DataStream job that reads and writes streams. */
package dev.lakestream.example.flink;
