package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.mirror.internal.Progress;
import dev.lakestream.mirror.internal.Progress.Count;
import dev.lakestream.testing.TestWarehouse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class CursorsIT extends OnKafka {
  /** Puts a group at each offset, and expects its cursor to give what Kafka would give it. */
  private void assertTranslated(String topic, LongStream offsets) throws Exception {
    Map<String, Long> groups = new HashMap<>();
    offsets.forEach(offset -> groups.put(topic + " at " + offset, offset));
    kafka.commitAll(groups, topic, 0);

    assertThat(once(topic).get(Count.EXACT_CURSORS)).isEqualTo(groups.size());

    List<ConsumerRecord<byte[], byte[]>> source = kafka.read(topic);
    groups.forEach(
        (group, offset) ->
            assertThat(records(topic, 0, cursors(topic, 0).find(group).orElseThrow()))
                .as(group)
                .map(Row::of)
                .filteredOn(row -> row.key() != null)
                .isEqualTo(
                    source.stream().filter(left -> left.offset() >= offset).map(Row::of).toList()));
  }

  @Test
  void everyOffsetOfATransactionalTopicIsTranslated() throws Exception {
    kafka.create("ledger", 1);
    try (KafkaProducer<byte[], byte[]> producer = kafka.transactionalProducer("ledger", "gzip")) {
      for (int round = 0; round < 3; round++) {
        kafka.sendInTransaction(producer, "ledger", 1, 3);
        producer.commitTransaction();
        kafka.sendInTransaction(producer, "ledger", 1, 2);
        producer.abortTransaction();
        kafka.awaitMarkers("ledger");
        once("ledger");
        // Another writer shifts the stream's offsets too.
        try (WalWriter other =
            WalWriter.direct(warehouse.storage(), stream("ledger"), Duration.ofHours(1))) {
          TestWarehouse.append(other, 0, "with no key");
          other.flush();
        }
      }
    }

    assertTranslated("ledger", LongStream.rangeClosed(0, 21));
  }

  @Test
  void aGroupFarBehindInACompactedTopicIsTranslatedAfterTheStreamWasCompacted() throws Exception {
    kafka.createCompacted("prices", 1);
    for (int round = 1; round <= 3; round++) {
      // Every second record is replaced.
      List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
      for (int i = 0; i < 1200; i++) {
        records.add(kafka.record("prices", 0, round + "/" + i / 2));
      }
      kafka.send(records);
      int kept = 600 * round;
      Await.until(
          () -> {
            // The broker compacts only segments that a later record has closed.
            kafka.send(List.of(kafka.record("prices", 0, "closer " + System.nanoTime())));
            return kafka.read("prices").stream()
                    .filter(record -> new String(record.key(), UTF_8).contains("/"))
                    .count()
                == kept;
          });
      once("prices");
      warehouse.materializer().compactAll(stream("prices"));
    }
    warehouse.materializer().mergeAll(stream("prices"));
    assertMirrored("prices");

    assertTranslated("prices", LongStream.of(0, 1, 2, 3, 700, 1200, 1201, 1900, 2500, 3333, 3600));
    assertThat(warehouse.storage().objects().list("manifests/mirrors"))
        .hasSize(3)
        .allMatch(page -> page.size() < 300);
  }

  @Test
  void aCursorFollowsItsGroupBothWaysUntilAConsumerStoresIt() throws Exception {
    kafka.create("follow", 1);
    kafka.send("follow", 1, 10);
    kafka.commit("movers", "follow", 0, 6);
    kafka.commit("others", "follow", 0, 6);
    Running mirror = start("follow", "--groups", "mov.*");
    mirror.await(() -> mirror.progress().get(Count.EXACT_CURSORS) == 1);
    assertThat(cursors("follow", 0).fetchAll()).isEqualTo(Map.of("movers", 6L));
    kafka.commit("movers", "follow", 0, 2);
    mirror.await(() -> cursors("follow", 0).find("movers").equals(Optional.of(2L)));

    // Even at the same offset, it is now the consumer's.
    cursors("follow", 0).store("movers", 2);
    kafka.commit("movers", "follow", 0, 9);
    mirror.stop();

    assertThat(once("follow", "--groups", "mov.*").get(Count.TAKEN_CURSORS)).isEqualTo(1);
    assertThat(once("follow", "--groups", "").get(Count.EXACT_CURSORS)).isZero();
    assertThat(cursors("follow", 0).fetchAll()).isEqualTo(Map.of("movers", 2L));
  }

  @Test
  void aGroupAheadOfTheCopyIsReportedAndSkipsNothing() throws Exception {
    kafka.create("ahead", 1);
    kafka.send("ahead", 1, 4);
    kafka.commit("eager", "ahead", 0, 7);
    kafka.commit("g".repeat(201), "ahead", 0, 1);

    Progress early = once("ahead");
    assertThat(early.get(Count.LAGGING_CURSORS)).isEqualTo(1);
    assertThat(cursors("ahead", 0).fetchAll()).isEqualTo(Map.of("eager", 4L));

    kafka.send("ahead", 1, 6);
    assertThat(once("ahead").get(Count.EXACT_CURSORS)).isEqualTo(1);
    assertThat(cursors("ahead", 0).fetchAll()).isEqualTo(Map.of("eager", 7L));
  }
}
