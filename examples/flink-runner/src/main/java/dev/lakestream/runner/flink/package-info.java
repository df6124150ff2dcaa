/** The commands of {@code ./lakestream} that run on an embedded Flink. */
package dev.lakestream.runner.flink;
