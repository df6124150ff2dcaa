/**
 * The Flink job that compacts streams' WAL into Parquet and commits it to their index and tables,
 * and that merges, trims and cleans them.
 *
 * <p>The enumerator plans tasks, the readers write their files, and one committer offers those to
 * each stream's journal. The journal is the only record of progress, so Flink state holds no work:
 * whatever a failover loses is planned again.
 */
package dev.lakestream.materialize;
