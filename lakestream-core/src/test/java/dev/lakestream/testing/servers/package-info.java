/** The real servers that tests run against, and proxies that make them misbehave. */
package dev.lakestream.testing.servers;
