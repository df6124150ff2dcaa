package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.mirror.internal.Topology;
import dev.lakestream.testing.Frozen;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each release's savepoint of the mirror, and its warehouse. The topic is written again alike. */
class FrozenSavepointIT extends OnKafka {
  private static final String TOPIC = "frozen";

  // A record and a marker each, so offsets differ from Kafka's.
  private static final int TRANSACTIONS = 3;

  static List<Path> releases() throws IOException {
    return Frozen.all("savepoint");
  }

  @Override
  String location() {
    return folder.resolve("frozen/warehouse").toString();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aRestoredJobCopiesTheRestAndTranslatesAnOldOffset(Path zip) throws Exception {
    warehouse.close();
    Files.move(folder.resolve("frozen"), folder.resolve("unused"));
    Frozen.thaw(zip, folder.resolve("frozen"));
    warehouse = Warehouse.open(WarehouseConfig.of(Map.of("warehouse", location())));
    createTopic(TRANSACTIONS + 2);
    adoptTopic();
    kafka.commit("frozen-group", TOPIC, 0, 2);

    Configuration config =
        Configuration.fromMap(FlinkRun.LOCAL)
            .set(
                StateRecoveryOptions.SAVEPOINT_PATH, folder.resolve("frozen/savepoint").toString());
    JobClient job = startAndAwait(config, TRANSACTIONS + 2);
    Await.until(() -> !cursors(TOPIC, 0).fetchAll().isEmpty());
    stop(job);

    assertMirrored(TOPIC);
    assertThat(cursors(TOPIC, 0).fetchAll()).isEqualTo(Map.of("frozen-group", 1L));
    kafka.delete(TOPIC);
  }

  @Frozen.Maker
  void freeze() throws Exception {
    createTopic(TRANSACTIONS);
    JobClient job = startAndAwait(Configuration.fromMap(FlinkRun.LOCAL), TRANSACTIONS);
    String savepoint =
        job.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL).get();
    stop(job);
    Files.move(Path.of(URI.create(savepoint)), folder.resolve("frozen/savepoint"));
    Frozen.freeze(folder.resolve("frozen"), "savepoint");
    kafka.delete(TOPIC);
  }

  private static void createTopic(int transactions) throws Exception {
    // The records' timestamps are of 1970.
    kafka.create(TOPIC, 1, Map.of("retention.ms", "-1"));
    try (KafkaProducer<byte[], byte[]> producer = kafka.transactionalProducer(TOPIC, "none")) {
      for (int number = 0; number < transactions; number++) {
        byte[] text = ("record " + number).getBytes(UTF_8);
        producer.beginTransaction();
        Future<?> unused = producer.send(new ProducerRecord<>(TOPIC, 0, 1000L, text, text));
        producer.commitTransaction();
        kafka.awaitMarkers(TOPIC);
      }
    }
  }

  /** A broker chooses a topic's id, and the mirror would rightly refuse a new one. */
  private void adoptTopic() throws Exception {
    MetadataStore metadata = warehouse.storage().metadata();
    MetadataStore.Entry origin = metadata.children("/lakestream/mirrors").get(0);
    String adopted =
        new String(origin.value(), UTF_8)
            .replaceFirst("(?<=\"topicId\":\")[^\"]+", kafka.idOf(TOPIC));
    metadata.put(origin.key(), adopted.getBytes(UTF_8));
  }

  private JobClient startAndAwait(Configuration config, int records) throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(1, config);
    Topology.define(flink, MirrorJob.parse(arguments(TOPIC).toArray(String[]::new)).settings());
    JobClient job = flink.executeAsync();
    Await.until(
        () -> {
          job.getJobExecutionResult().getNow(null);
          return rows(TOPIC).size() >= records;
        });
    return job;
  }

  private static void stop(JobClient job) throws Exception {
    var end = job.getJobExecutionResult().exceptionally(cancelled -> null);
    job.cancel().get();
    end.get();
  }
}
