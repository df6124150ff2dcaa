package dev.lakestream.mirror.internal;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static java.util.Objects.requireNonNull;

import dev.lakestream.api.Header;
import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.store.Futures;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.write.RecordWriter;
import dev.lakestream.mirror.internal.Progress.Count;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.util.ExecutorUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one task's lanes from Kafka and commits them. After any failure, close it. */
final class Copier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
  private static final int COMMIT_THREADS = 8;
  private static final long CLOSE_SECONDS = 20;
  // These bound the task's memory, and the size of a receipt.
  private static final long MOST_BYTES = 64 << 20;
  private static final long MOST_RUNS = 1 << 16;
  private static final int BYTES_PER_RECORD = 16;

  private final Warehouse warehouse;
  private final MirroredStreams streams;
  private final KafkaCluster kafka;
  private final String clusterId;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Losses losses;
  private final Progress progress;
  private final Map<TopicPartition, Lane> lanes = new HashMap<>();
  private final Map<String, Integer> partitionCounts = new HashMap<>();
  // A commit waits for the warehouse's threads, and so cannot run on them.
  private final ExecutorService committers =
      Executors.newFixedThreadPool(COMMIT_THREADS, new ExecutorThreadFactory("lakestream-mirror"));
  private long uncommittedBytes;
  private long uncommittedRuns;

  Copier(
      Warehouse warehouse,
      MirroredStreams streams,
      KafkaCluster kafka,
      Losses losses,
      Progress progress) {
    this.warehouse = warehouse;
    this.streams = streams;
    this.kafka = kafka;
    this.clusterId = kafka.fetchId();
    this.consumer = kafka.consumer();
    this.losses = losses;
    this.progress = progress;
  }

  /** Copies the task's share of these topics from now on, and of no others. */
  void follow(Map<String, Topic> topics, Share share) {
    Map<String, Integer> counts = new HashMap<>();
    topics.forEach((name, topic) -> counts.put(name, topic.partitions()));
    if (!counts.entrySet().containsAll(partitionCounts.entrySet())) {
      // A write knows only the partitions that there were when it began.
      commit();
    }
    partitionCounts.clear();
    partitionCounts.putAll(counts);
    lanes.keySet().removeIf(partition -> !topics.containsKey(partition.topic()));
    progress.partitionsOutside(topics.keySet()).forEach(losses::vanished);

    Set<TopicPartition> before = consumer.assignment();
    topics.values().forEach(topic -> open(topic, share.lanesOf(topic)));
    if (!before.equals(lanes.keySet())) {
      consumer.assign(lanes.keySet());
      lanes.keySet().stream().filter(source -> !before.contains(source)).forEach(this::seek);
    }
    progress.set(Count.PARTITIONS, lanes.size());
  }

  private void open(Topic topic, List<Integer> laneNumbers) {
    if (laneNumbers.isEmpty()) {
      return;
    }
    MirroredStreams.Pair pair = streams.open(topic, clusterId, kafka);
    for (int number : laneNumbers) {
      Lane known = lanes.get(new TopicPartition(topic.name(), number * Lane.PARTITIONS));
      Lane lane = known == null ? new Lane(warehouse, pair, number) : known;
      lane.update(pair.stream(), topic.partitions());
      lane.partitions().forEach(partition -> lanes.put(partition, lane));
    }
  }

  private void seek(TopicPartition partition) {
    PartitionCopy copy = copyOf(partition);
    consumer.seek(partition, copy.nextToRead());
    progress.sawCommitted(partition, copy.committedOffset());
  }

  Map<TopicPartition, PartitionCopy> copies() {
    return lanes.keySet().stream().collect(Collectors.toMap(source -> source, this::copyOf));
  }

  private PartitionCopy copyOf(TopicPartition partition) {
    return laneOf(partition).copyOf(partition.partition());
  }

  private Lane laneOf(TopicPartition partition) {
    return requireNonNull(lanes.get(partition));
  }

  /** Where the partitions end for a reader of committed records. Fails if one has shrunk. */
  Map<TopicPartition, Long> fetchEnds() {
    Map<TopicPartition, Long> ends = kafka.fetchEnds(lanes.keySet());
    List<TopicPartition> suspects =
        ends.keySet().stream().filter(source -> isBeyond(source, ends)).toList();
    // A new leader may take a moment to know that transactions have ended.
    Map<TopicPartition, Long> highWatermarks = kafka.fetchHighWatermarks(suspects);
    for (TopicPartition source : suspects) {
      if (isBeyond(source, highWatermarks)) {
        checkTopics(List.of(source.topic()));
        throw Losses.truncated(source, copyOf(source).nextToRead());
      }
    }
    return ends;
  }

  private boolean isBeyond(TopicPartition source, Map<TopicPartition, Long> ends) {
    return copyOf(source).nextToRead() > requireNonNull(ends.get(source));
  }

  /** Reads no more of the partitions that have reached these offsets. True if all have. */
  boolean pauseAt(Map<TopicPartition, Long> ends) {
    Map<Boolean, List<TopicPartition>> byReached =
        lanes.keySet().stream()
            .collect(
                Collectors.partitioningBy(
                    source -> copyOf(source).nextToRead() >= ends.getOrDefault(source, 0L)));
    List<TopicPartition> unfinished = byReached.getOrDefault(false, List.of());
    consumer.pause(byReached.getOrDefault(true, List.of()));
    consumer.resume(unfinished);
    return unfinished.isEmpty();
  }

  /** Takes what arrives within that time. */
  void read(Duration wait) {
    if (lanes.isEmpty()) {
      warehouse.storage().pause(wait.toMillis());
      return;
    }
    try {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
      records.partitions().forEach(source -> append(source, records.records(source)));
      records.nextOffsets().forEach((source, next) -> copyOf(source).advanceTo(next.offset()));
    } catch (OffsetOutOfRangeException e) {
      recover(e.offsetOutOfRangePartitions());
    }
  }

  private void append(TopicPartition source, List<ConsumerRecord<byte[], byte[]>> records) {
    RecordWriter writer = laneOf(source).writer();
    PartitionCopy copy = copyOf(source);
    int runsBefore = copy.uncommittedRuns();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      try {
        write(writer, record);
        copy.add(record.offset());
      } catch (LakestreamException e) {
        // With a cause, it is the store that failed, and not this record.
        if (e.kind() != INVALID || e.getCause() != null) {
          throw e;
        }
        losses.invalid(record, e);
        copy.skipInvalid(record.offset());
      }
    }
    uncommittedRuns += copy.uncommittedRuns() - runsBefore;
  }

  private void write(RecordWriter writer, ConsumerRecord<byte[], byte[]> record) {
    List<Header> headers = new ArrayList<>();
    for (org.apache.kafka.common.header.Header header : record.headers()) {
      byte[] value = header.value();
      headers.add(new Header(header.key(), value));
      uncommittedBytes += 2L + header.key().length() + (value == null ? 0 : value.length);
    }
    int keyLength = Math.max(0, record.serializedKeySize());
    int valueLength = Math.max(0, record.serializedValueSize());
    writer.append(
        record.partition(),
        record.timestamp(),
        record.key(),
        keyLength,
        record.value(),
        valueLength,
        headers);
    uncommittedBytes += (long) BYTES_PER_RECORD + keyLength + valueLength;
  }

  private void recover(Map<TopicPartition, Long> outOfRange) {
    // What was read may be all that is left of it.
    commit();
    checkTopics(outOfRange.keySet().stream().map(TopicPartition::topic).distinct().toList());
    Map<TopicPartition, Long> starts = kafka.fetchStarts(outOfRange.keySet());
    // Another job may have copied the records before they were deleted.
    change(outOfRange.keySet().stream().map(this::laneOf).distinct().toList(), Lane::reload);
    outOfRange.forEach(
        (source, refused) -> {
          PartitionCopy copy = copyOf(source);
          long start = requireNonNull(starts.get(source));
          if (copy.nextToRead() < start) {
            losses.deleted(source, copy.nextToRead(), start);
            copy.skipDeleted(start);
          } else if (refused >= start) {
            throw Losses.truncated(source, refused);
          }
          seek(source);
        });
  }

  boolean isFull() {
    return uncommittedBytes >= MOST_BYTES || uncommittedRuns >= MOST_RUNS;
  }

  /** Returns whether there was anything. Where another job came first, it goes on after that. */
  boolean commit() {
    List<Lane> due = lanes.values().stream().distinct().filter(Lane::hasUncommitted).toList();
    if (due.isEmpty()) {
      return false;
    }
    // The consumer goes by names, so only a look after the fetch shows whose records these are.
    checkTopics(due.stream().map(Lane::topic).distinct().toList());
    change(due, Lane::commit);
    uncommittedBytes = 0;
    uncommittedRuns = 0;
    return true;
  }

  /** Runs a step that may move lanes, and has the consumer go on from where they then are. */
  private void change(List<Lane> moving, Consumer<Lane> step) {
    Map<TopicPartition, PartitionCopy> before = copies();
    Futures.await(
        CompletableFuture.allOf(
            moving.stream()
                .map(lane -> CompletableFuture.runAsync(() -> step.accept(lane), committers))
                .toArray(CompletableFuture[]::new)));
    for (Lane lane : moving) {
      lane.partitions().forEach(source -> resume(source, requireNonNull(before.get(source))));
    }
  }

  private void resume(TopicPartition source, PartitionCopy before) {
    PartitionCopy now = copyOf(source);
    progress.add(Count.RECORDS, now.totals().records() - before.totals().records());
    progress.add(
        Count.DELETED_OFFSETS, now.totals().deletedOffsets() - before.totals().deletedOffsets());
    progress.add(
        Count.INVALID_RECORDS, now.totals().invalidRecords() - before.totals().invalidRecords());
    progress.sawCommitted(source, now.committedOffset());
    if (now.nextToRead() != before.nextToRead()) {
      seek(source);
    }
  }

  private void checkTopics(Collection<String> names) {
    kafka.describe(names).values().forEach(topic -> streams.checkUnchanged(topic, clusterId));
  }

  @Override
  public void close() {
    ExecutorUtils.gracefulShutdown(CLOSE_SECONDS, TimeUnit.SECONDS, committers);
    for (Lane lane : Set.copyOf(lanes.values())) {
      try {
        lane.close();
      } catch (LakestreamException e) {
        LOG.info("Could not give up a write to {}; its lease will end", lane.stream().id(), e);
      }
    }
  }
}
