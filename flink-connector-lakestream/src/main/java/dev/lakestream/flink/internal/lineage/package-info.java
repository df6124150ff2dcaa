/** How streams appear in a job's lineage graph. */
package dev.lakestream.flink.internal.lineage;
