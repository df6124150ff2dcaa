/** The workload, and the calls that the benchmark's driver makes to the JVMs that it measures. */
package dev.lakestream.bench;
