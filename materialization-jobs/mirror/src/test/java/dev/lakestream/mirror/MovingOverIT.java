package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.flink.LakestreamSource;
import dev.lakestream.flink.OffsetsInitializer;
import dev.lakestream.internal.log.LogIndex;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The whole story, with the shipped job in real processes. -Dmirror.kills=N kills it more often.
 */
class MovingOverIT extends OnKafka {
  private static final int KILLS = Integer.getInteger("mirror.kills", 2);
  private static final String TOPIC = "invoices";
  private static final int PARTITIONS = 10;

  @Test
  @Timeout(1800)
  void aTopicSurvivesKillsAndAConsumerThatMovesOverSeesEachRecordOnce() throws Exception {
    kafka.create(TOPIC, PARTITIONS);
    AtomicBoolean producing = new AtomicBoolean(true);
    Future<?> producer = produceWhile(producing);
    List<String> seen;
    int midCommit = 0;
    try {
      Random random = new Random();
      for (int kill = 0; kill < KILLS; kill++) {
        killDuringWork(kill, random);
        midCommit += hasUnfinishedDecision() ? 1 : 0;
      }
      seen = consumeHalfOnKafka();
    } finally {
      producing.set(false);
    }
    producer.get();
    kafka.awaitMarkers(TOPIC);

    try (FlinkRun last = run(KILLS, "--once")) {
      assertThat(last.awaitExit()).as(last.log()).isZero();
      assertThat(last.log())
          .contains("from 10 partitions", "10 exact, 0 behind")
          .doesNotContain("s3cr");
    }
    assertMirrored(TOPIC);
    assertThat(warehouse.verifier().verify().isDamaged()).isFalse();

    int onKafka = seen.size();
    seen.addAll(consumeRestOnLakestream());
    List<String> all = kafka.rows(TOPIC).stream().map(Row::value).sorted().toList();
    assertThat(onKafka).isBetween(1, all.size() - 1);
    assertThat(seen.stream().sorted().toList()).isEqualTo(all);
    System.out.printf(
        "%d kills, %d between a decision and its end; %d records, %d of them read on Kafka%n",
        KILLS, midCommit, all.size(), onKafka);
  }

  /** Aborts every third transaction. */
  private Future<?> produceWhile(AtomicBoolean producing) {
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              try (KafkaProducer<byte[], byte[]> producer =
                  kafka.transactionalProducer("invoicing", "snappy")) {
                for (int round = 0; producing.get(); round++) {
                  kafka.sendInTransaction(producer, TOPIC, PARTITIONS, 50);
                  if (round % 3 == 2) {
                    producer.abortTransaction();
                  } else {
                    producer.commitTransaction();
                  }
                  Thread.sleep(200);
                }
              }
              return null;
            });
    new Thread(task).start();
    return task;
  }

  /** Once it has committed: in turn as records enter the index, and at any moment. */
  private void killDuringWork(int number, Random random) throws Exception {
    try (FlinkRun job = run(number)) {
      for (int commits = 0; commits < 3; commits++) {
        long before = streamEnd();
        while (streamEnd() == before) {
          if (!job.isAlive()) {
            throw new AssertionError(job.log());
          }
          Thread.sleep(commits == 2 ? 1 : 100);
        }
      }
      Thread.sleep(number % 2 == 0 ? 0 : random.nextInt(300));
    }
  }

  private long streamEnd() {
    return warehouse.streams().find(StreamId.parse(TOPIC)).stream()
        .mapToLong(stream -> new LogIndex(warehouse.storage(), stream.log(0)).fetchEndOffset())
        .sum();
  }

  private boolean hasUnfinishedDecision() {
    return warehouse.storage().metadata().children("/lakestream/writers").stream()
        .anyMatch(writer -> new String(writer.value(), UTF_8).contains("decidedMillis"));
  }

  /** The runs differ in parallelism, and log in by the manual's file and by PLAIN in turn. */
  private FlinkRun run(int number, String... more) throws Exception {
    String settings = Manual.block("properties").replace("SASL_SSL", "SASL_PLAINTEXT");
    if (number % 2 == 0) {
      settings = settings.replace("SCRAM-SHA-256", "PLAIN").replace("scram.Scram", "plain.Plain");
    }
    Path file = Files.writeString(folder.resolve("kafka.properties"), settings);
    List<String> arguments =
        arguments(
            TOPIC,
            "--bootstrap-servers",
            kafka.broker.saslAddress,
            "--kafka-config",
            file.toString(),
            "--stream-option",
            "table.formats=iceberg",
            "--discovery-interval",
            "2 s");
    arguments.addAll(List.of(more));
    return new FlinkRun(folder.resolve("run-" + number), 2 - number / 2 % 2, arguments);
  }

  private List<String> consumeHalfOnKafka() {
    int half = kafka.rows(TOPIC).size() / 2;
    List<String> seen = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer = kafka.consumer("billing", 7)) {
      consumer.assign(Kafka.partitions(TOPIC, PARTITIONS));
      while (seen.size() < half) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> seen.add(Row.of(record).value()));
      }
      consumer.commitSync();
    }
    return seen;
  }

  private List<String> consumeRestOnLakestream() throws Exception {
    LakestreamSource<String> source =
        LakestreamSource.<String>builder()
            .setWarehouse(location())
            .setStreams(TOPIC)
            .setStartingOffsets(OffsetsInitializer.cursor("billing"))
            .setCursor("billing")
            .setBounded(OffsetsInitializer.latest())
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    return StreamExecutionEnvironment.createLocalEnvironment(
            1, Configuration.fromMap(FlinkRun.LOCAL))
        .fromSource(source, WatermarkStrategy.noWatermarks(), "invoices")
        .executeAndCollect(1_000_000);
  }
}
