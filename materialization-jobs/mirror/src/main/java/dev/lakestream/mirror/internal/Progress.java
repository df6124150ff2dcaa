package dev.lakestream.mirror.internal;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** What one task has done, for its metrics and the summary. Any thread may read it. */
public final class Progress {
  /** What is counted, by the name of its metric. */
  public enum Count {
    RECORDS("numRecordsMirrored"),
    DELETED_OFFSETS("numDeletedOffsetsSkipped"),
    INVALID_RECORDS("numInvalidRecordsSkipped"),
    RETRIES("numRetries"),
    PARTITIONS("partitions"),
    EXACT_CURSORS("cursorsExact"),
    LAGGING_CURSORS("cursorsBehind"),
    TAKEN_CURSORS("cursorsTakenOver");

    final String metric;

    Count(String metric) {
      this.metric = metric;
    }
  }

  private final Map<Count, AtomicLong> counts = new EnumMap<>(Count.class);
  private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> committed = new ConcurrentHashMap<>();

  public Progress() {
    for (Count count : Count.values()) {
      counts.put(count, new AtomicLong());
    }
  }

  public long get(Count count) {
    return counter(count).get();
  }

  void add(Count count, long amount) {
    counter(count).addAndGet(amount);
  }

  void set(Count count, long value) {
    counter(count).set(value);
  }

  private AtomicLong counter(Count count) {
    return requireNonNull(counts.get(count));
  }

  void sawEnd(TopicPartition partition, long offset) {
    ends.put(partition, offset);
  }

  void sawCommitted(TopicPartition partition, long offset) {
    committed.put(partition, offset);
  }

  /** The offsets that Kafka had at the last look, and that are not committed. */
  public long lag() {
    return ends.keySet().stream().mapToLong(this::lagOf).sum();
  }

  long lagOf(TopicPartition partition) {
    return Math.max(0, ends.getOrDefault(partition, 0L) - committedOffset(partition));
  }

  long committedOffset(TopicPartition partition) {
    return committed.getOrDefault(partition, 0L);
  }

  /** The partitions whose end it has seen, of any topic but these. */
  Set<TopicPartition> partitionsOutside(Set<String> topics) {
    return ends.keySet().stream()
        .filter(partition -> !topics.contains(partition.topic()))
        .collect(Collectors.toSet());
  }

  void forget(TopicPartition partition) {
    ends.remove(partition);
    committed.remove(partition);
  }
}
