package dev.lakestream.bench.driver;

import dev.lakestream.bench.Calls;
import dev.lakestream.bench.Digest;
import dev.lakestream.bench.KafkaTuning;
import dev.lakestream.bench.Orders;
import dev.lakestream.bench.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A Kafka topic, and the last table that was made of it. */
final class Topic extends Dataset {
  private static final Duration READ_LIMIT = Duration.ofMinutes(10);

  private final Target target;
  private final List<TopicPartition> partitions;
  private final Path brokerFolder;
  private String tableFolder;

  Topic(Engines engines, Target target, int partitionCount, Path brokerFolder) throws Exception {
    super(engines);
    this.target = target;
    this.brokerFolder = brokerFolder;
    partitions =
        IntStream.range(0, partitionCount)
            .mapToObj(index -> new TopicPartition(target.name(), index))
            .toList();
    try (Admin admin = admin();
        KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      admin
          .createTopics(List.of(new NewTopic(target.name(), partitionCount, (short) 1)))
          .all()
          .get();
      // This waits until every partition has a leader that answers.
      consumer.endOffsets(partitions);
    }
  }

  @Override
  Target target() {
    return target;
  }

  @Override
  void load(Events events) throws Exception {
    AtomicReference<Exception> failure = new AtomicReference<>();
    ByteArraySerializer bytes = new ByteArraySerializer();
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(KafkaTuning.producer(target), bytes, bytes)) {
      for (long number = 0; number < events.count() && failure.get() == null; number++) {
        var unused =
            producer.send(
                events.keyed()
                    ? new ProducerRecord<>(
                        target.name(), Orders.customerKey(number), events.get(number))
                    : new ProducerRecord<>(
                        target.name(),
                        (int) (number % partitions.size()),
                        null,
                        events.get(number)),
                (position, error) -> failure.compareAndSet(null, error));
      }
    }
    if (failure.get() != null) {
      throw failure.get();
    }
  }

  @Override
  Digest readBack() {
    Digest.Builder digest = new Digest.Builder(Digest.WHOLE);
    try (KafkaConsumer<byte[], byte[]> consumer = consumer("read_committed");
        KafkaConsumer<byte[], byte[]> any = consumer()) {
      // The last commit's markers may still be on their way, so the committed end could be early.
      Map<TopicPartition, Long> ends = any.endOffsets(partitions);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      long deadline = System.nanoTime() + READ_LIMIT.toNanos();
      while (System.nanoTime() - deadline < 0
          && partitions.stream().anyMatch(one -> consumer.position(one) < ends.get(one))) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> digest.add(record.value()));
      }
    }
    return digest.build();
  }

  @Override
  void prepareTable() throws Exception {
    prepareCopy(false);
  }

  @Override
  void prepareCopy(boolean upserts) throws Exception {
    tableFolder = engines.flink().as(Calls.KafkaFlink.class).createTable(target, upserts);
  }

  @Override
  Table table() {
    return new HadoopTables(new Configuration()).load(tableFolder);
  }

  /** Leaves out the indexes, which are allocated ahead. */
  @Override
  long logBytes() throws IOException {
    long bytes = 0;
    for (TopicPartition partition : partitions) {
      bytes += sizeOf(brokerFolder.resolve(partition.toString()), name -> name.endsWith(".log"));
    }
    return bytes;
  }

  /** Leaves out the checksum files of Hadoop's local file system. */
  @Override
  long tableBytes() throws IOException {
    return sizeOf(Path.of(tableFolder), name -> !name.endsWith(".crc"));
  }

  private static long sizeOf(Path folder, Predicate<String> counts) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && counts.test(file.toString()))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  private Admin admin() {
    return Admin.create(Map.<String, Object>copyOf(target.options()));
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    return consumer("read_uncommitted");
  }

  private KafkaConsumer<byte[], byte[]> consumer(String isolation) {
    Properties settings = KafkaTuning.consumer(target);
    settings.put("isolation.level", isolation);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public void close() throws Exception {
    try (Admin admin = admin()) {
      admin.deleteTopics(List.of(target.name())).all().get();
    }
  }
}
