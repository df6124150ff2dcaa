package dev.lakestream.mirror;

import static dev.lakestream.api.LakestreamException.Kind.DATA_LOSS;
import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static dev.lakestream.testing.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.store.MetadataStore;
import dev.lakestream.mirror.internal.Progress;
import dev.lakestream.mirror.internal.Progress.Count;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class FaultsIT extends OnKafka {
  private Running startImpatient(String topic, String retryFor) {
    return start(
        topic,
        "--retry-for",
        retryFor,
        "--kafka-option",
        "request.timeout.ms=3000",
        "--kafka-option",
        "default.api.timeout.ms=3000");
  }

  @Test
  void anOutageIsRetriedAndThenReportedAndLosesNothing() throws Exception {
    kafka.create("outage-short", 2);
    kafka.create("outage-long", 2);
    kafka.send("outage-short", 2, 10);
    kafka.send("outage-long", 2, 10);
    Running patient = startImpatient("outage-short", "1 h");
    Running hasty = startImpatient("outage-long", "1 ms");
    awaitMirrored(patient, "outage-short");
    Await.until(() -> hasty.end().isDone() || hasty.progress().get(Count.RECORDS) == 10);
    kafka.send("outage-short", 2, 10);
    kafka.send("outage-long", 2, 10);
    long retries = patient.progress().get(Count.RETRIES);

    kafka.broker.stop();
    try {
      assertThat(hasty.awaitFailure())
          .hasMessageContainingAll(
              "Cannot reach Kafka at " + kafka.broker.address,
              "gave up after 2 tries",
              "Nothing is lost");
      patient.await(() -> patient.progress().get(Count.RETRIES) > retries);
    } finally {
      kafka.broker.start();
    }

    kafka.send("outage-short", 2, 10);
    awaitMirrored(patient, "outage-short");
    once("outage-long");
    assertThat(rows("outage-long")).hasSize(20).isEqualTo(kafka.rows("outage-long"));
  }

  @Test
  void recordsDeletedBeforeTheirCopyFailTheJobUnlessItMaySkipThem() throws Exception {
    kafka.create("expiring", 1);
    kafka.send("expiring", 1, 5);
    kafka.deleteBelow("expiring", 0, 2);
    assertThat(once("expiring").get(Count.RECORDS)).isEqualTo(3);
    kafka.send("expiring", 1, 5);
    kafka.deleteBelow("expiring", 0, 8);
    kafka.commit("late", "expiring", 0, 9);

    assertFails(
        DATA_LOSS,
        () -> once("expiring"),
        "offsets 5 to 7 of partition 0 of topic expiring",
        "--skip-deleted");
    assertThat(once("expiring", "--skip-deleted").get(Count.DELETED_OFFSETS)).isEqualTo(3);
    assertThat(rows("expiring")).hasSize(5).endsWith(kafka.rows("expiring").toArray(Row[]::new));
    assertThat(cursors("expiring", 0).find("late")).contains(4L);
  }

  @Test
  void recordsThatNoStreamCanHoldFailTheJobUnlessItMaySkipThem() throws Exception {
    kafka.create("odd", 2);
    ProducerRecord<byte[], byte[]> crowded = kafka.record("odd", 0, "k");
    IntStream.range(0, 10_000).forEach(i -> crowded.headers().add("h", null));
    kafka.send(List.of(kafka.record("odd", 0, "k"), crowded, kafka.record("odd", 0, "k")));
    assertFails(
        INVALID,
        () -> once("odd"),
        "offset 1 of partition 0 of topic odd",
        "10,000 headers",
        "--skip-invalid");
    assertThat(once("odd", "--skip-invalid").get(Count.INVALID_RECORDS)).isEqualTo(1);

    kafka.send(
        List.of(
            new ProducerRecord<>("odd", 1, null, new byte[1]) {
              @Override
              public Long timestamp() {
                return -1L;
              }
            }));
    assertFails(INVALID, () -> once("odd"), "offset 0 of partition 1 of topic odd", "no timestamp");
    Progress skipping = once("odd", "--skip-invalid");
    assertThat(skipping.get(Count.INVALID_RECORDS)).isEqualTo(1);
    List<Row> source = kafka.rows("odd");
    assertThat(rows("odd")).containsExactly(source.get(0), source.get(2));
  }

  @Test
  void aTopicThatWasCreatedAgainIsRefused() throws Exception {
    kafka.create("reborn", 1);
    kafka.send("reborn", 1, 3);
    // It looks at the topics only once, so just the check before a commit can stop it.
    Running running = start("reborn", "--discovery-interval", "1 d");
    awaitMirrored(running, "reborn");
    List<Row> old = rows("reborn");
    kafka.delete("reborn");
    kafka.create("reborn", 1);
    try (var producer = kafka.producer()) {
      for (int i = 0; i < 6; i++) {
        producer.send(kafka.record("reborn", 0, "k")).get();
      }
    }

    assertThat(running.awaitFailure()).hasMessageContaining("deleted and created again");
    assertFails(DATA_LOSS, () -> once("reborn"), "topic reborn", "deleted and created again");
    assertThat(rows("reborn")).isEqualTo(old);
    once("reborn", "--rename", "reborn=reborn-2");
    assertThat(rows("reborn-2")).isEqualTo(kafka.rows("reborn"));
  }

  @Test
  void aTopicWithNoIdThatIsShorterThanItsCopyIsRefused() throws Exception {
    kafka.create("shrunk", 1);
    kafka.send("shrunk", 1, 3);
    once("shrunk");
    MetadataStore metadata = warehouse.storage().metadata();
    MetadataStore.Entry origin = metadata.children("/lakestream/mirrors").get(0);
    String withNoId =
        new String(origin.value(), UTF_8).replaceFirst("(\"topicId\":)\"[^\"]+\"", "$1null");
    metadata.put(origin.key(), withNoId.getBytes(UTF_8));
    kafka.delete("shrunk");
    kafka.create("shrunk", 1);

    assertFails(
        DATA_LOSS,
        () -> once("shrunk", "--skip-deleted"),
        "partition 0 of topic shrunk from offset 3",
        "has lost records");
  }

  @Test
  void aTopicThatIsDeletedBeforeItsCopyIsReported() throws Exception {
    kafka.create("doomed", 1);
    kafka.send("doomed", 1, 3);
    kafka.commit("mourners", "doomed", 0, 0);

    Running running =
        startAndPause(
            "/lakestream/cursors/",
            () -> {
              kafka.delete("doomed");
              return null;
            },
            "doomed");

    assertThat(running.awaitFailure())
        .hasMessageContaining("offsets 0 to 2 of partition 0 of topic doomed");
  }

  @Test
  void aDroppedStreamFailsTheJobAndTheNextOneCopiesAnew() throws Exception {
    kafka.create("dropped", 1);
    kafka.send("dropped", 1, 3);
    Running running = start("dropped");
    awaitMirrored(running, "dropped");
    warehouse.streams().drop(StreamId.parse("dropped"));
    create("dropped", "id INT", Map.of("partitions", "1"));
    kafka.send("dropped", 1, 3);

    assertThat(running.awaitFailure())
        .hasMessageContaining("topic dropped: its stream default.dropped was dropped");
    assertThat(rows("dropped")).isEmpty();
    once("dropped");
    assertMirrored("dropped");
  }

  private void create(String name, String columns, Map<String, String> options) {
    warehouse.streams().create(StreamId.parse(name), StreamSpec.of(columns, options));
  }

  @Test
  void aStreamThatCannotBeTheTopicsIsRefused() throws Exception {
    kafka.create("orders_dlt", 1);
    kafka.create("other", 1);
    create("keyed", "id INT NOT NULL", Map.of("primary-key", "id", "partitions", "1"));
    create("wider", "id INT", Map.of("partitions", "2"));
    once("other");

    assertFails(INVALID, () -> once("orders_dlt"), "--rename orders_dlt=NAME", "dead-letter");
    Map.of(
            "keyed", "has a primary key",
            "wider", "has 2 partitions and the topic 1",
            "other", "that mirrors topic other")
        .forEach(
            (stream, cause) ->
                assertFails(
                    INVALID,
                    () -> once("orders_dlt", "--rename", "orders_dlt=" + stream),
                    "topic orders_dlt",
                    cause));
    assertFails(INVALID, () -> once("nothing"), "No topic", "'nothing'");
  }

  @Test
  void badCredentialsFailAtOnceAndAreNotShown() {
    String module = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    Map.of(
            "username=\"mirror\" password=\"hunter2\";", "refuses the mirror",
            "username=\"mirror\" hunter2;", "sasl.jaas.config is malformed")
        .forEach(
            (login, message) ->
                assertThatThrownBy(
                        () ->
                            once(
                                ".*",
                                "--bootstrap-servers",
                                kafka.broker.saslAddress,
                                "--kafka-option",
                                "security.protocol=SASL_PLAINTEXT",
                                "--kafka-option",
                                "sasl.mechanism=PLAIN",
                                "--kafka-option",
                                "sasl.jaas.config=" + module + login))
                    .hasMessageContaining(message)
                    .hasMessageNotContaining("hunter2")
                    .hasNoCause());
  }
}
