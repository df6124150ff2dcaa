package dev.lakestream.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.catalog.StreamSpec;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import dev.lakestream.mirror.internal.Progress;
import dev.lakestream.mirror.internal.Progress.Count;
import dev.lakestream.mirror.internal.Share;
import dev.lakestream.testing.StubRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class CopyingIT extends OnKafka {
  @Test
  void everyPartOfARecordIsKeptBeforeAndAfterCompaction() throws Exception {
    kafka.create("shop.parts", 2);
    byte[] binary = {0, -1, -128, 10};
    ProducerRecord<byte[], byte[]> withHeaders =
        new ProducerRecord<>("shop.parts", 1, 5L, binary, binary);
    withHeaders.headers().add("b", null).add("a", binary).add("b", new byte[0]).add("", binary);
    kafka.send(
        List.of(
            withHeaders,
            new ProducerRecord<byte[], byte[]>("shop.parts", 1, 0L, null, null),
            new ProducerRecord<>("shop.parts", 0, 9L, new byte[0], new byte[0]),
            new ProducerRecord<byte[], byte[]>("shop.parts", 0, 2L, binary, null)));

    once("shop\\.parts", "--namespace", "kafka", "--stream-option", "wal.compression=zstd");

    StreamDescriptor stream = stream("kafka.shop.parts");
    assertThat(stream.options())
        .isEqualTo(Map.of("format", "raw", "partitions", "2", "wal.compression", "zstd"));
    assertThat(rows("kafka.shop.parts")).hasSize(4).isEqualTo(kafka.rows("shop.parts"));
    warehouse.materializer().compactAll(stream);
    assertThat(rows("kafka.shop.parts")).isEqualTo(kafka.rows("shop.parts"));
    assertThat(warehouse.cleaner().clean(Cleaner.MIN_GRACE, () -> false).failures()).isEmpty();
    assertThat(warehouse.verifier().verify().findings()).isEmpty();
  }

  @Test
  void abortedAndOpenTransactionsAreLeftOut() throws Exception {
    kafka.create("payments", 2);
    try (KafkaProducer<byte[], byte[]> producer = kafka.transactionalProducer("pay", "zstd")) {
      kafka.sendInTransaction(producer, "payments", 2, 6);
      producer.commitTransaction();
      kafka.sendInTransaction(producer, "payments", 2, 4);
      producer.abortTransaction();
      kafka.awaitMarkers("payments");
      kafka.sendInTransaction(producer, "payments", 2, 8);
      assertThat(once("payments").get(Count.RECORDS)).isEqualTo(6);
      assertMirrored("payments");

      producer.commitTransaction();
      kafka.awaitMarkers("payments");
      assertThat(once("payments").get(Count.RECORDS)).isEqualTo(8);
      assertMirrored("payments");

      // The place moves past what was aborted, so its deletion is no loss.
      kafka.sendInTransaction(producer, "payments", 2, 4);
      producer.abortTransaction();
      kafka.awaitMarkers("payments");
      assertThat(once("payments").get(Count.RECORDS)).isZero();
      kafka.deleteBelow("payments", 0, -1);
      kafka.send("payments", 1, 1);
      assertThat(once("payments").get(Count.RECORDS)).isEqualTo(1);
    }
  }

  @Test
  void newTopicsAndPartitionsAreFollowedAndInternalTopicsAreNot() throws Exception {
    kafka.create("__new-internal", 1);
    Running mirror = start("__.*|new-.*");
    kafka.create("new-first", 1);
    kafka.send("new-first", 1, 5);
    kafka.commit("any", "new-first", 0, 1);
    awaitMirrored(mirror, "new-first");

    kafka.grow("new-first", 10);
    kafka.create("new-second", 3);
    try (KafkaProducer<byte[], byte[]> producer = kafka.producer()) {
      for (int partition = 0; partition < 10; partition++) {
        producer.send(kafka.record("new-first", partition, "k")).get();
      }
    }
    kafka.send("new-second", 3, 9);
    awaitMirrored(mirror, "new-first");
    awaitMirrored(mirror, "new-second");
    assertThat(warehouse.streams().listAll())
        .map(stream -> stream.id().name() + "/" + stream.partitionCount())
        .containsExactly("new-first/10", "new-second/3");

    mirror.await(() -> mirror.progress().lag() == 0);
    kafka.delete("new-second");
    mirror.await(() -> mirror.progress().get(Count.PARTITIONS) == 10);
    assertThat(rows("new-second")).hasSize(9);
  }

  @Test
  void tasksShareATopicAndTheirNumberMayChange() throws Exception {
    kafka.create("wide", 16);
    kafka.send("wide", 16, 32);
    assertThat(once(new Share(0, 2), "wide").get(Count.RECORDS)).isEqualTo(16);
    assertThat(once(new Share(1, 2), "wide").get(Count.RECORDS)).isEqualTo(16);
    kafka.send("wide", 16, 16);
    assertThat(once("wide").get(Count.RECORDS)).isEqualTo(16);
    assertMirrored("wide");
  }

  @Test
  void aTypedStreamIsUsedAsItIs() throws Exception {
    kafka.create("typed", 2);
    kafka.send(
        List.of(
            new ProducerRecord<>("typed", 1, null, "{ \"id\": 1 }".getBytes(UTF_8)),
            new ProducerRecord<>("typed", 1, null, "no JSON".getBytes(UTF_8))));
    warehouse
        .streams()
        .create(StreamId.parse("typed"), StreamSpec.of("id INT", Map.of("partitions", "1")));

    once("typed");

    assertThat(stream("typed").options()).isEqualTo(Map.of("partitions", "2"));
    warehouse.materializer().compactAll(stream("typed"));
    assertMirrored("typed");
  }

  @Test
  void aCreatedStreamCanTakeItsColumnsFromTheTopicsSubject() throws Exception {
    try (StubRegistry registry = new StubRegistry();
        Warehouse withRegistry =
            Warehouse.open(
                WarehouseConfig.of(
                    Map.of("warehouse", location(), "schema-registry.url", registry.url())))) {
      int id = registry.registerAvro("framed-value", "{'name':'id','type':'int'}");
      kafka.create("framed", 1);
      kafka.send(List.of(new ProducerRecord<>("framed", StubRegistry.framed(id, 2))));

      Running mirror = start(withRegistry, "framed", "--stream-option", "subject=auto");

      awaitMirrored(mirror, "framed");
      mirror.stop();
      assertThat(stream("framed").schema().columns()).map(Column::name).containsExactly("id");
    }
  }

  @Test
  void aBacklogCommitsBeforeItsIntervalEnds() throws Exception {
    kafka.create("backlog", 1);
    byte[] large = new byte[900_000];
    for (int i = 0; i < 80; i++) {
      kafka.send(List.of(new ProducerRecord<>("backlog", large)));
    }

    Running mirror = start("backlog", "--commit-interval", "1 d");

    mirror.await(() -> mirror.progress().get(Count.RECORDS) > 0);
    assertThat(mirror.progress().get(Count.RECORDS)).isGreaterThan(70);
  }

  @Test
  void anIdleMirrorWritesNothing() throws Exception {
    kafka.create("idle", 1);
    kafka.send("idle", 1, 3);
    kafka.commit("idlers", "idle", 0, 2);
    once("idle");
    AtomicInteger changes = new AtomicInteger();
    AtomicInteger looks = new AtomicInteger();
    Warehouse watched = watched(key -> changes.incrementAndGet(), looks);
    changes.set(0);
    int objects = warehouse.storage().objects().list("manifests").size();

    start(watched, "idle").await(() -> looks.get() >= 3);

    assertThat(changes).hasValue(0);
    assertThat(warehouse.storage().objects().list("manifests")).hasSize(objects);
  }

  @Test
  void aJobThatWakesFromAPauseRepeatsNothingAndMovesNoCursorBack() throws Exception {
    kafka.create("paused", 1);
    kafka.send("paused", 1, 10);
    once("paused");
    for (String record : List.of("/lakestream/cursors/", "/lakestream/staging/")) {
      kafka.send("paused", 1, 10);
      kafka.commit("sleepers", "paused", 0, 3);
      Running sleeper =
          startAndPause(
              record,
              () -> {
                kafka.send("paused", 1, 10);
                kafka.commit("sleepers", "paused", 0, 25);
                return once("paused");
              },
              "paused",
              "--discovery-interval",
              "1 d");
      kafka.send("paused", 1, 10);

      awaitMirrored(sleeper, "paused");
      sleeper.stop();
      assertThat(cursors("paused", 0).find("sleepers")).contains(25L);
    }
  }

  @Test
  void twoJobsAtOnceCopyEachRecordOnce() throws Exception {
    kafka.create("rivals", 3);
    Running first = start("rivals", "--commit-interval", "10 ms");
    Running second = start("rivals", "--commit-interval", "10 ms");
    for (int round = 0; round < 15; round++) {
      Progress progress = (round % 2 == 0 ? first : second).progress();
      long before = progress.get(Count.RECORDS);
      kafka.send("rivals", 3, 30);
      first.await(() -> second.end().isDone() || progress.get(Count.RECORDS) > before);
    }

    awaitMirrored(first, "rivals");
    first.stop();
    second.stop();
    assertMirrored("rivals");
  }
}
