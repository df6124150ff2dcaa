/** Namespaces, and what is known of each stream: its logs, columns and options. */
package dev.lakestream.internal.catalog;
