package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** What Kafka's users do to the tests' one broker. */
final class Kafka implements AutoCloseable {
  final Broker broker = new Broker();
  private final Admin admin = Admin.create(settings());
  private final KafkaProducer<byte[], byte[]> producer = producer("compression.type", "lz4");
  private final AtomicLong serials = new AtomicLong();

  Kafka() throws Exception {}

  private Map<String, Object> settings(String... pairs) {
    Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", broker.address));
    for (int i = 0; i < pairs.length; i += 2) {
      settings.put(pairs[i], pairs[i + 1]);
    }
    return settings;
  }

  KafkaProducer<byte[], byte[]> producer(String... pairs) {
    return new KafkaProducer<>(
        settings(pairs), new ByteArraySerializer(), new ByteArraySerializer());
  }

  KafkaProducer<byte[], byte[]> transactionalProducer(String id, String compression) {
    KafkaProducer<byte[], byte[]> created =
        producer(
            "transactional.id",
            id,
            "transaction.timeout.ms",
            "600000",
            "compression.type",
            compression,
            "linger.ms",
            "0");
    created.initTransactions();
    return created;
  }

  KafkaConsumer<byte[], byte[]> consumer(String group, int recordsPerPoll) {
    return new KafkaConsumer<>(
        settings(
            "group.id", group,
            "isolation.level", "read_committed",
            "enable.auto.commit", "false",
            "allow.auto.create.topics", "false",
            "auto.offset.reset", "earliest",
            "max.poll.records", Integer.toString(recordsPerPoll),
            "fetch.max.wait.ms", "10"),
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer());
  }

  void create(String topic, int partitions) throws Exception {
    create(topic, partitions, Map.of());
  }

  void create(String topic, int partitions, Map<String, String> configs) throws Exception {
    admin
        .createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(configs)))
        .all()
        .get();
    awaitLeaders(topic, partitions);
  }

  void createCompacted(String topic, int partitions) throws Exception {
    create(
        topic,
        partitions,
        Map.of("cleanup.policy", "compact", "segment.ms", "100", "min.cleanable.dirty.ratio", "0"));
  }

  void grow(String topic, int partitions) throws Exception {
    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
    awaitLeaders(topic, partitions);
  }

  private void awaitLeaders(String topic, int partitions) throws Exception {
    Map<TopicPartition, OffsetSpec> all = new HashMap<>();
    partitions(topic, partitions).forEach(partition -> all.put(partition, OffsetSpec.latest()));
    Await.until(
        () -> {
          try {
            return admin.listOffsets(all).all().get().size() == partitions;
          } catch (ExecutionException notYet) {
            return false;
          }
        });
  }

  String idOf(String topic) throws Exception {
    return admin
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .get(topic)
        .topicId()
        .toString();
  }

  void delete(String topic) throws Exception {
    admin.deleteTopics(List.of(topic)).all().get();
    Await.until(() -> !admin.listTopics().names().get().contains(topic));
  }

  void deleteBelow(String topic, int partition, long offset) throws Exception {
    admin
        .deleteRecords(
            Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
        .all()
        .get();
  }

  /** Has a value that no other record has. */
  ProducerRecord<byte[], byte[]> record(String topic, int partition, String key) {
    long serial = serials.incrementAndGet();
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            topic, partition, key.getBytes(UTF_8), ("value " + serial).getBytes(UTF_8));
    record.headers().add("serial", Long.toString(serial).getBytes(UTF_8));
    return record;
  }

  void send(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
    for (Future<?> sent : records.stream().map(producer::send).toList()) {
      sent.get();
    }
  }

  /** That many records in all, dealt out over the first partitions. */
  void send(String topic, int partitions, int count) throws Exception {
    send(IntStream.range(0, count).mapToObj(i -> record(topic, i % partitions, "k" + i)).toList());
  }

  /** Leaves the transaction open, with its records in the log. */
  void sendInTransaction(
      KafkaProducer<byte[], byte[]> transactional, String topic, int partitions, int count) {
    transactional.beginTransaction();
    for (int i = 0; i < count; i++) {
      Future<?> unused = transactional.send(record(topic, i % partitions, "k" + i));
    }
    transactional.flush();
  }

  /** Returns once the markers of all transactions that have ended are in the log. */
  void awaitMarkers(String topic) throws Exception {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer("reader", 10_000)) {
      List<TopicPartition> all = partitions(topic, consumer.partitionsFor(topic).size());
      Await.until(
          () ->
              admin.describeProducers(all).all().get().values().stream()
                  .flatMap(partition -> partition.activeProducers().stream())
                  .allMatch(state -> state.currentTransactionStartOffset().isEmpty()));
    }
  }

  void commit(String group, String topic, int partition, long offset) throws Exception {
    commitAll(Map.of(group, offset), topic, partition);
  }

  void commitAll(Map<String, Long> offsets, String topic, int partition) throws Exception {
    List<Future<?>> commits = new ArrayList<>();
    offsets.forEach(
        (group, offset) ->
            commits.add(
                admin
                    .alterConsumerGroupOffsets(
                        group,
                        Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(offset)))
                    .all()));
    for (Future<?> commit : commits) {
      commit.get();
    }
  }

  /** What a read-committed consumer gets, partition by partition. */
  List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer("reader", 10_000)) {
      List<TopicPartition> all = partitions(topic, consumer.partitionsFor(topic).size());
      consumer.assign(all);
      consumer.seekToBeginning(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      while (all.stream().anyMatch(source -> consumer.position(source) < ends.get(source))) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
      records.sort((a, b) -> a.partition() - b.partition());
      return records;
    }
  }

  List<Row> rows(String topic) {
    return read(topic).stream().map(Row::of).toList();
  }

  static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(i -> new TopicPartition(topic, i)).toList();
  }

  @Override
  public void close() throws Exception {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    broker.close();
  }
}
