/** The Flink job that copies Kafka topics into streams. */
package dev.lakestream.mirror;
