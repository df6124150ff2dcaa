/** The source behind the DataStream API and SQL, and what they tell it to read. */
package dev.lakestream.flink.internal.source;
