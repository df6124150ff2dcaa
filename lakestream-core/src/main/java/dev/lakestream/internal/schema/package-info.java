/** A stream's columns: Iceberg's types and field ids, with the widths that SQL declared. */
package dev.lakestream.internal.schema;
