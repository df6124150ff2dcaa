/**
 * Lays the job out, and reports on it. Its stages are the packages {@code compact}, {@code commit}
 * and {@code copy}.
 *
 * <p>The journal is the only record of progress, so Flink state holds no work: whatever a failover
 * loses is planned again.
 */
package dev.lakestream.materialize.internal;
