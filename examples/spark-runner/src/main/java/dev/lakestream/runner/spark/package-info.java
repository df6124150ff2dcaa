/** The commands of {@code ./lakestream} that run on an embedded Spark. */
package dev.lakestream.runner.spark;
