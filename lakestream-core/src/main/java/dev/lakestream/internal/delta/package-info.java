/**
 * A stream's Delta tables, on Delta Kernel. Kernel's public builders neither remove files nor
 * evolve a table that has no column mapping, so its internal action classes are used too.
 */
package dev.lakestream.internal.delta;
