/** JMH benchmarks of the core's hot loops. */
package dev.lakestream.bench.loops;
