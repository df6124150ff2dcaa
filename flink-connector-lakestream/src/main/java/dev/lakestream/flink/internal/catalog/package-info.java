/** The {@code lakestream} catalog: namespaces as databases, and streams as tables. */
package dev.lakestream.flink.internal.catalog;
