package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.message;
import static dev.lakestream.spark.Lake.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.Message;
import dev.lakestream.spark.internal.scan.ReadOptions;
import dev.lakestream.spark.internal.source.FormatRead;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each read option of Spark's Kafka source works as it does there, or is refused with advice. */
@Timeout(120)
class ReadOptionsTest {
  /** In each partition, offsets 0 to 3 have the times 0 to 3000; the first two are compacted. */
  @BeforeAll
  static void writeRanges() {
    Lake.create("ranges", "id INT", 2);
    Lake.create("ranges2", "id INT", 1);
    Lake.write("ranges2", message("{}"));
    for (int round = 0; round < 2; round++) {
      Lake.compact("ranges");
      Lake.write(
          "ranges",
          IntStream.range(round * 4, round * 4 + 4)
              .mapToObj(i -> message("{}").withPartition(i % 2).withTimestamp(i / 2 * 1000L))
              .toArray(Message[]::new));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          subscribe=ranges,default.ranges2,ranges                      | 00 00 01 02 03 10 11 12 13
          subscribePattern=default[.]ranges[0-9]                       | 00
          SUBSCRIBEPATTERN=ranges[0-9]                                 | 00
          assign={"ranges":[1]} startingOffsets=EARLIEST               | 10 11 12 13
          startingTimestamp=1 endingTimestamp=3000                     | 01 02 11 12
          startingTimestamp=3000 endingTimestamp=9000                  | 03 13
          startingTimestamp=3001 startingOffsetsByTimestampStrategy=latest | ''
          startingOffsets={"ranges":{"0":3,"1":-2}} endingOffsets={"ranges":{"0":-1,"1":1}} | 03 10
          startingOffsetsByTimestamp={"ranges":{"0":2500,"1":0}} endingOffsetsByTimestamp={"ranges":{"0":9000,"1":1}} | 03 10
          startingOffsetsByTimestamp={"ranges":{"0":3000,"1":2000}} startingOffsets=latest | 03 12 13
          startingTimestamp=3000 startingOffsetsByTimestamp={"ranges":{"0":0,"1":0}}       | 03 13
          endingOffsetsByTimestamp={"ranges":{"0":1,"1":0}} endingOffsets=latest           | 00
          endingTimestamp=1 endingOffsetsByTimestamp={"ranges":{"0":9000,"1":9000}}        | 00 10
          failOnDataLoss=false includeHeaders=true filterPushdown=false endingTimestamp=1  | 00 10
          """)
  void aBatchReadsWhatTheOptionsSelect(String options, String partitionsAndOffsets) {
    List<String> found = text(batch(options).selectExpr("concat(partition, offset)"));

    assertThat(found.stream().sorted().collect(Collectors.joining(" ")))
        .isEqualTo(partitionsAndOffsets);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          failOnDataLoss=true                       | 8
          minPartitions=3                           | 2 3 3
          minPartitions=100                         | 1 1 1 1 1 1 1 1
          maxRecordsPerPartition=5                  | 4 4
          maxRecordsPerPartition=5 minPartitions=4  | 2 2 2 2
          """)
  void tasksAreCutAsAsked(String options, String rowsPerTask) {
    List<List<Row>> tasks = batch(options).select("partition", "offset").javaRDD().glom().collect();

    assertThat(tasks.stream().map(rows -> "" + rows.size()).collect(Collectors.joining(" ")))
        .isEqualTo(rowsPerTask);
    assertThat(tasks.stream().flatMap(List::stream)).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          failOnDataLoss=true                                               | 4 4 | 4 4 | 0
          startingOffsets=earliest                                          | 0 0 | 4 4 | 1
          startingOffsets={"ranges":{"0":-1,"1":1}} minPartitions=2         | 4 1 | 4 4 | 2
          startingTimestamp=1500 maxRecordsPerPartition=1                   | 2 2 | 4 4 | 4
          startingOffsetsByTimestamp={"ranges":{"0":1,"1":9000}} startingOffsetsByTimestampStrategy=LATEST | 1 4 | 4 4 | 1
          startingOffsets={"ranges":{"0":0,"1":2}} MAXOFFSETSPERTRIGGER=5   | 0 2 | 3 4 | 1
          startingOffsets=earliest maxBytesPerTrigger=1                     | 0 0 | 1 1 | 1
          startingOffsets=earliest minOffsetsPerTrigger=9 maxTriggerDelay=1h | 0 0 | 4 4 | 1
          """)
  void aStreamStartsAndEndsItsFirstBatchWhereTheOptionsSay(
      String options, String start, String end, int tasks, @TempDir Path checkpoint) {
    MicroBatchStream source = Sources.open(Sources.raw(subscribed(options)).load(), checkpoint);
    try {
      Offset first = Sources.next(source, source.initialOffset());

      assertThat(Sources.numbers(source.initialOffset())).isEqualTo(start);
      assertThat(Sources.numbers(first)).isEqualTo(end);
      assertThat(source.planInputPartitions(source.initialOffset(), first)).hasSize(tasks);
    } finally {
      source.stop();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          subscribe=nothing                          | Stream default.nothing does not exist
          subscribe=,                                | names nothing to read
          subscribePattern=                          | names nothing to read
          subscribePattern=(                         | a Java regular expression
          subscribe=ranges assign={"ranges":[0]}     | exactly one of
          assign={"ranges":[2]}                      | has no partition 2
          assign={"ranges":[]}                       | names nothing to read
          assign={"ranges":[null]}                   | option 'assign'
          minPartition=3                             | Unknown option 'minPartition'
          path=ranges2                               | Unknown option 'path'
          kafka.bootstrap.servers=hunter2            | 'warehouse' says where
          KAFKA.sasl.jaas.config=hunter2             | 'KAFKA.sasl.jaas.config'
          kafka.auto.offset.reset=hunter2            | Use option 'startingOffsets'
          kafka.isolation.level=hunter2              | only ever see committed records
          kafka.group.id=hunter2 cursor=c            | two spellings
          kafka.group.id=                            | 1 to 200 characters
          groupIdPrefix=x                            | option 'cursor'
          kafkaConsumer.pollTimeoutMs=1              | retried already
          fetchOffset.numRetries=1                   | retried already
          fetchOffset.retryIntervalMs=1              | retried already
          versionAsOf=1                              | 'timestampAsOf' or 'endingOffsets'
          timestampAsOf=soon                         | a timestamp such as
          failOnDataLoss=maybe                       | true or false
          minPartitions=0                            | above 0
          maxRecordsPerPartition=-1                  | above 0
          maxOffsetsPerTrigger=0                     | above 0
          maxTriggerDelay=-1s                        | a time such as
          minOffsetsPerTrigger=2 maxOffsetsPerTrigger=1 | is above
          startingOffsetsByTimestampStrategy=skip    | error, latest
          startingOffsets={"ranges":{"0":-3}}        | It must be earliest, latest, or JSON
          startingOffsets=soon startingTimestamp=1   | option 'startingOffsets'
          endingOffsets=earliest                     | It must be latest, or JSON
          endingOffsets={"ranges":{"0":-2}}          | It must be latest, or JSON
          endingOffsets={"ranges":{"0":1.5}}         | It must be latest, or JSON
          startingTimestamp=2 endingTimestamp=1      | is after
          startingOffsets={"ranges":{"0":2}} endingOffsets={"ranges":{"0":1}} | is after
          startingOffsetsByTimestamp={"ranges":{"0":2}} endingOffsetsByTimestamp={"ranges":{"0":1}} | is after
          """)
  void refusesOnLoad(String options, String phrase) {
    assertThatThrownBy(() -> batch(options))
        .hasMessageContaining(phrase)
        .hasMessageNotContaining(Lake.SECRET);
    assertThatThrownBy(() -> Sources.raw(subscribed(options)).load()).hasMessageContaining(phrase);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          subscribePattern=none                         | subscribePattern=none matches no stream
          startingOffsets=latest                        | cannot be latest
          startingOffsets={"ranges":{"0":-1,"1":0}}     | cannot be latest
          endingOffsets={"ranges":{"0":1}}              | covers {default.ranges=[0, 1]}
          startingOffsetsByTimestamp={"ranges":{"0":1}} | covers {default.ranges=[0, 1]}
          endingOffsets={"ranges":{"0":1,"1":5}}        | no offset 5 in partition 1
          startingTimestamp=3001                        | 'startingOffsetsByTimestampStrategy' to latest
          maxOffsetsPerTrigger=1                        | 'maxOffsetsPerTrigger' does not apply to a batch read
          kafka.group.id=hunter2                        | 'kafka.group.id' does not apply to a batch read
          """)
  void refusesWhenABatchIsPlanned(String options, String phrase) {
    Dataset<Row> rows = batch(options);

    assertThatThrownBy(() -> rows.queryExecution().executedPlan())
        .hasMessageContaining(phrase)
        .hasMessageNotContaining(Lake.SECRET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "endingOffsets=latest",
        "endingTimestamp=1",
        "endingOffsetsByTimestamp={}",
        "timestampAsOf=2026-01-01"
      })
  void aStreamHasNoEnd(String option, @TempDir Path checkpoint) {
    assertThatThrownBy(() -> Sources.open(Sources.raw(subscribed(option)).load(), checkpoint))
        .hasMessageContainingAll(option.split("=", 2)[0], "does not apply to a streaming read");
  }

  @Test
  void aReadMustSubscribe() {
    assertThatThrownBy(() -> Lake.raw().load()).hasMessageContaining("exactly one of");
    assertThatThrownBy(() -> Lake.raw().schema("id INT").load().count())
        .hasMessageContaining("exactly one of");
  }

  @Test
  void everyOptionIsDescribed() {
    assertThat(
            Stream.of(
                    FormatRead.OPTIONS,
                    ReadOptions.COMMON,
                    ReadOptions.BATCH,
                    ReadOptions.STREAMING)
                .flatMap(List::stream))
        .allSatisfy(option -> assertThat(option.description()).endsWith("."));
  }

  private static Dataset<Row> batch(String options) {
    return Lake.raw().options(Lake.options(subscribed(options))).load();
  }

  private static String subscribed(String options) {
    return options.matches("(?i)(subscribe|assign).*") ? options : "subscribe=ranges " + options;
  }
}
