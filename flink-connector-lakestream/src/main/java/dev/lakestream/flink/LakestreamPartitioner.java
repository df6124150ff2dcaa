package dev.lakestream.flink;

import dev.lakestream.flink.internal.sink.Partitioners;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a record's partition. Without one, a key's murmur2 hash chooses, as in Kafka, and records
 * with no key fill one partition for each flush.
 *
 * <p>To name one in {@code sink.partitioner}, make it a public class over {@code RowData} with a
 * public constructor that takes no arguments.
 */
@FunctionalInterface
public interface LakestreamPartitioner<T> extends Serializable {
  /** Called once in each subtask, before any element. */
  default void open(int subtaskIndex, int subtaskCount) {}

  /**
   * Returns one of {@code partitions}.
   *
   * @param stream as {@code namespace.name}
   * @param partitions the stream's, in order; there are more of them once the stream has grown
   */
  int partition(
      T element, byte @Nullable [] key, byte @Nullable [] value, String stream, int[] partitions);

  /** Each subtask writes one partition: its own index, modulo the number of partitions. */
  static <T> LakestreamPartitioner<T> fixed() {
    return new Partitioners.Fixed<>();
  }

  /** Each subtask deals its records to a stream's partitions in turn, whatever their keys. */
  static <T> LakestreamPartitioner<T> roundRobin() {
    return new Partitioners.RoundRobin<>();
  }
}
