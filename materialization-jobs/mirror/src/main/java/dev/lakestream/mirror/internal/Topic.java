package dev.lakestream.mirror.internal;

import org.jspecify.annotations.Nullable;

/**
 * A topic as the cluster describes it.
 *
 * @param id null before Kafka 2.8
 */
record Topic(String name, @Nullable String id, int partitions) {}
