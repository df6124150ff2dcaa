/** Copies as ClickHouse tables. Not API. */
package dev.lakestream.targets.internal.clickhouse;
