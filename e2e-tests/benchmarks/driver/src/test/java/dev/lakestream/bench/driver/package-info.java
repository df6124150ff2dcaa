/**
 * The program behind {@code e2e-tests/bench}. It starts the servers and the JVMs that are measured,
 * and does all that is off the clock: loading, checking and counting.
 */
package dev.lakestream.bench.driver;
