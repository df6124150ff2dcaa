package dev.lakestream.flink;

import static dev.lakestream.flink.LocalFlink.rows;
import static dev.lakestream.flink.LocalFlink.run;
import static dev.lakestream.flink.TestLake.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Cursor;
import dev.lakestream.flink.internal.table.TableOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Every option of the kafka and upsert-kafka connectors works, or is refused with advice. */
@Timeout(600)
class KafkaOptionsTest extends SqlTest {
  private static final String PLAIN = "id INT, k_id INT";
  private static final String UPSERT = "id INT, k_id INT PRIMARY KEY NOT ENFORCED";
  private static final String T = "'topic'='t', 'format'='json', ";
  private static final String KEYED =
      "'topic'='t', 'key.format'='json', 'value.format'='json', 'key.fields-prefix'='k_', 'value.fields-include'='EXCEPT_KEY', ";
  private static final String GROUP = T + "'properties.group.id'=";
  private static final String ALL = "0 1 2 3 4 5";

  private enum Outcome {
    /** A query gives these ids. */
    READS,
    /** The plan of an INSERT has this text. */
    WRITES,
    /** Planning a query fails with this advice. */
    REFUSES_READS,
    REFUSES_WRITES
  }

  private record Case(String columns, String options, Outcome outcome, String expected) {}

  private static Case reads(String options, String ids) {
    return new Case(PLAIN, options, Outcome.READS, ids);
  }

  private static Case writes(String options) {
    return new Case(PLAIN, T + options, Outcome.WRITES, "Sink");
  }

  private static Case refused(String options, String advice) {
    return new Case(PLAIN, options, Outcome.REFUSES_READS, advice);
  }

  private static Case property(String name, String advice) {
    return refused(T + "'properties." + name + "'='hunter2'", advice);
  }

  private static final List<Case> CASES =
      List.of(
          reads("'topic'='t;u', 'value.format'='json', 'scan.parallelism'='1'", ALL + " 9"),
          reads(
              "'topic-pattern'='[u-z]', 'format'='json', 'scan.topic-partition-discovery.interval'='0'",
              "9"),
          refused(T + "'topic-pattern'='t'", "has topic and topic-pattern"),
          refused(T + "'stream'='t'", "has stream and topic"),
          refused("'format'='json'", "has none"),
          refused("'topic-pattern'='('", "It must be a regular expression"),
          reads(KEYED + "'key.fields'='k_id', 'scan.startup.mode'='earliest-offset'", ALL),
          reads(T + "'scan.startup.mode'='latest-offset', 'scan.bounded.mode'='latest-offset'", ""),
          reads(
              T
                  + "'scan.startup.mode'='timestamp', 'scan.startup.timestamp-millis'='2000', 'scan.bounded.mode'='timestamp', 'scan.bounded.timestamp-millis'='5000'",
              "2 3 4"),
          reads(
              T
                  + "'scan.startup.mode'='specific-offsets', 'scan.startup.specific-offsets'='partition:0,offset:1;', 'scan.bounded.mode'='specific-offsets', 'scan.bounded.specific-offsets'='partition:0,offset:2'",
              "2"),
          refused(
              "'topic'='t;u', 'format'='json', 'scan.startup.mode'='specific-offsets', 'scan.startup.specific-offsets'='partition:0,offset:1'",
              "Name one stream"),
          reads(GROUP + "'both', 'properties.isolation.level'='read_committed'", "4 5"),
          reads(T + "'cursor'='both'", ALL),
          reads(
              GROUP
                  + "'both', 'scan.startup.mode'='earliest-offset', 'scan.bounded.mode'='group-offsets'",
              "0 1 2 3"),
          reads(GROUP + "'first', 'properties.auto.offset.reset'='earliest'", "1 3 4 5"),
          reads(GROUP + "'first', 'properties.auto.offset.reset'='latest'", "4"),
          refused(
              GROUP + "'g', 'properties.auto.offset.reset'='soon'", "properties.auto.offset.reset"),
          refused(GROUP + "'g', 'cursor'='g'", "mean the same"),
          refused(T + "'scan.startup.mode'='group-offsets'", "needs option 'cursor'"),
          property("bootstrap.servers", "Set 'warehouse'"),
          property("isolation.level", "always read_committed"),
          property("compression.type", "'wal.compression'"),
          property("linger.ms", "'sink.flush-interval'"),
          property("ssl.keystore.key", "'s3.*' and 'oxia.*'"),
          property("transaction.timeout.ms", "never time out"),
          property("enable.auto.commit", "Turn checkpoints on"),
          property("max.poll.records", "no Kafka client"),
          new Case(
              PLAIN,
              T + "'properties.acks'='hunter2'",
              Outcome.REFUSES_WRITES,
              "'sink.delivery-guarantee'"),
          writes(
              "'sink.parallelism'='3', 'sink.delivery-guarantee'='at-least-once', 'sink.partitioner'='fixed'"),
          writes("'sink.delivery-guarantee'='exactly-once', 'sink.partitioner'='round-robin'"),
          writes("'sink.delivery-guarantee'='none', 'sink.partitioner'='default'"),
          writes("'sink.semantic'='at-least-once'"),
          refused(T + "'sink.transactional-id-prefix'='p'", "is not needed"),
          new Case(
              PLAIN,
              T + "'sink.partitioner'='org.example.Gone'",
              Outcome.REFUSES_WRITES,
              "org.example.Gone"),
          new Case(
              UPSERT,
              KEYED + "'sink.partitioner'='fixed'",
              Outcome.REFUSES_WRITES,
              "PRIMARY KEY picks"),
          new Case(
              PLAIN, T + "'sink.transactional-id-prefix'='p'", Outcome.REFUSES_WRITES, "Remove it"),
          new Case(
              PLAIN,
              T + "'sink.transaction-naming-strategy'='POOLING'",
              Outcome.REFUSES_WRITES,
              "Remove it"),
          new Case(UPSERT, KEYED + "'properties.group.id'='both'", Outcome.READS, "4 5"),
          new Case(
              UPSERT,
              KEYED + "'scan.bounded.mode'='timestamp', 'scan.bounded.timestamp-millis'='4000'",
              Outcome.READS,
              "2 3"),
          new Case(
              UPSERT,
              KEYED + "'sink.buffer-flush.max-rows'='9', 'sink.buffer-flush.interval'='1 s'",
              Outcome.WRITES,
              "Sink"));

  private final TableEnvironment tables = LocalFlink.tables(LocalFlink.batch());

  /** Each of the two partitions has one key, and three records. */
  @BeforeEach
  void fill() {
    lake.create("t", "id INT", Map.of("partitions", "2"));
    lake.write(
        "t",
        IntStream.range(0, 6)
            .mapToObj(
                id ->
                    keyed("{\"id\":" + id % 2 + "}", "{\"id\":" + id + "}")
                        .withPartition(id % 2)
                        .withTimestamp(id * 1000L))
            .toList());
    lake.create("u", "id INT", Map.of("partitions", "1"));
    lake.writeIds("u", 9, 10, 1);
    moveCursor("both", 0);
    moveCursor("both", 1);
    moveCursor("first", 0);
    tables.getConfig().set("parallelism.default", "1");
  }

  private void moveCursor(String name, int partition) {
    try (Cursor cursor = lake.log("t", partition).openCursor(name)) {
      cursor.acknowledge(1);
    }
  }

  @Test
  void eachWorksOrSaysWhatToUse() {
    List<String> queries = new ArrayList<>();
    List<Case> read = new ArrayList<>();
    for (int i = 0; i < CASES.size(); i++) {
      Case tried = CASES.get(i);
      run(tables, table("t" + i, tried.columns(), tried.options()));
      String select = "SELECT id FROM t" + i;
      String insert = "INSERT INTO t" + i + " VALUES (1, 1)";
      switch (tried.outcome()) {
        case READS -> {
          queries.add(select);
          read.add(tried);
        }
        case WRITES ->
            assertThat(tables.explainSql(insert)).as(tried.options()).contains(tried.expected());
        case REFUSES_READS, REFUSES_WRITES -> {
          String statement = tried.outcome() == Outcome.REFUSES_READS ? select : insert;
          assertThat(failureOf(() -> tables.explainSql(statement)))
              .as(tried.options())
              .contains(tried.expected())
              .doesNotContain("hunter2");
        }
      }
    }
    List<List<String>> ids = each(tables, queries);
    for (int i = 0; i < read.size(); i++) {
      assertThat(String.join(" ", ids.get(i)))
          .as(read.get(i).options())
          .isEqualTo(read.get(i).expected());
    }
  }

  @Test
  void aGroupWithNoOffsetFailsAsOnKafka() {
    run(tables, table("t", PLAIN, GROUP + "'first'"));
    assertThat(failureOf(() -> rows(tables, "SELECT id FROM t")))
        .contains("no cursor 'first' in partition 1");
  }

  @Test
  void everyOptionHasADescription() {
    assertThat(Stream.concat(TableOptions.SUBJECT.stream(), TableOptions.FLINK.stream()))
        .allSatisfy(
            option ->
                assertThat(new HtmlFormatter().format(option.description()))
                    .as(option.key())
                    .isNotBlank());
  }
}
