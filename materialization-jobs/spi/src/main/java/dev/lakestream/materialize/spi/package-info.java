/**
 * Targets for copies. Implement {@link dev.lakestream.materialize.spi.Materializer} and {@link
 * dev.lakestream.materialize.spi.Target}. The job implements the other interfaces, which may gain
 * methods.
 */
package dev.lakestream.materialize.spi;
