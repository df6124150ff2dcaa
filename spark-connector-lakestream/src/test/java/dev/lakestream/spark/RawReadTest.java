package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.message;
import static dev.lakestream.spark.Lake.raw;
import static dev.lakestream.spark.Lake.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Header;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RawReadTest {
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

  @Test
  void returnsKafkasColumnsByteForByte() {
    Lake.create("exact", "id INT", 1);
    Message[] records = {
      Message.of(new byte[] {0, -1}, "{\"id\":1}".getBytes(UTF_8))
          .withTimestamp(1)
          .withHeaders(List.of(new Header("h", new byte[] {1}), new Header("h", null))),
      message(" {}").withTimestamp(2),
      Message.of(new byte[] {-2}).withTimestamp(3),
      Message.of(new byte[0], null).withTimestamp(4)
    };
    Lake.write("exact", records);
    Dataset<Row> read = raw().option("SUBSCRIBE", "exact").option("includeheaders", true).load();
    assertThat(read.schema())
        .isEqualTo(
            StructType.fromDDL(
                "key BINARY, value BINARY, topic STRING, partition INT, offset BIGINT, timestamp TIMESTAMP, timestampType INT, headers ARRAY<STRUCT<key: STRING, value: BINARY>>"));
    assertThat(raw().option("subscribe", "exact").load().columns()).hasSize(7);
    assertThat(Lake.scanOf(read).supportsColumnar()).isTrue();

    for (int round = 0; round < 2; round++) {
      assertThat(text(read.selectExpr("hex(value)")))
          .containsExactly("7B226964223A317D", "207B7D", "FE", "null");
      assertThat(
              text(
                  read.selectExpr(
                      "hex(key)",
                      "topic",
                      "partition",
                      "offset",
                      "unix_millis(timestamp)",
                      "timestampType",
                      "to_json(headers)")))
          .containsExactly(
              "00FF,default.exact,0,0,1,0,[{\"key\":\"h\",\"value\":\"AQ==\"},{\"key\":\"h\"}]",
              "null,default.exact,0,1,2,0,null",
              "null,default.exact,0,2,3,0,null",
              ",default.exact,0,3,4,0,null");
      Lake.compact("exact");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          subscribe=ranges,default.ranges2,ranges                      | 00 00 01 02 03 10 11 12 13
          subscribePattern=default[.]ranges[0-9]                       | 00
          assign={"ranges":[1]} startingOffsets=EARLIEST               | 10 11 12 13
          subscribe=ranges startingTimestamp=1 endingTimestamp=3000    | 01 02 11 12
          subscribe=ranges startingTimestamp=3000 endingTimestamp=9000 | 03 13
          subscribe=ranges startingTimestamp=3001                      | ''
          subscribe=ranges startingOffsets={"ranges":{"0":3,"1":-2}} endingOffsets={"ranges":{"0":-1,"1":1}} | 03 10
          """)
  void readsWhatTheOptionsSelect(String options, String partitionsAndOffsets) {
    List<String> found = text(load(options).selectExpr("concat(partition, offset)"));
    assertThat(found.stream().sorted().collect(Collectors.joining(" ")))
        .isEqualTo(partitionsAndOffsets);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          subscribe=nothing                                           | Stream default.nothing does not exist
          subscribePattern=ranges                                     | matches no stream
          subscribePattern=(                                          | a Java regular expression
          includeHeaders=true                                         | exactly one of
          subscribe=ranges assign={"ranges":[0]}                      | exactly one of
          assign={"ranges":[2]}                                       | has no partition 2
          assign={"ranges":[null]}                                    | option 'assign'
          subscribe=ranges minPartitions=3                            | Unknown option 'minPartitions'
          subscribe=ranges path=ranges2                               | Unknown option 'path'
          subscribe=ranges kafka.bootstrap.servers=x                  | 'warehouse' says where
          subscribe=ranges failOnDataLoss=maybe                       | true or false
          subscribe=ranges startingOffsets=latest                     | It must be earliest, or JSON
          subscribe=ranges endingOffsets={"ranges":{"0":1.5}}         | It must be latest, or JSON
          subscribe=ranges endingOffsets=latest endingTimestamp=1     | Remove one
          subscribe=ranges startingTimestamp=2 endingTimestamp=1      | is after
          """)
  void refusesAtAnalysis(String options, String phrase) {
    assertThatThrownBy(() -> load(options)).hasMessageContaining(phrase);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          endingOffsets={"ranges":{"0":1}}          | covers {default.ranges=[0, 1]}
          endingOffsets={"ranges":{"0":1,"1":5}}    | no offset 5 in partition 1
          startingOffsets={"ranges":{"0":-1,"1":0}} | no offset -1 in partition 0
          startingOffsets={"ranges":{"0":2,"1":0}} endingOffsets={"ranges":{"0":1,"1":1}} | is after
          """)
  void refusesOffsetsThatDoNotFitTheStream(String options, String phrase) {
    assertThatThrownBy(() -> load("subscribe=ranges " + options).count())
        .hasMessageContaining(phrase);
  }

  @Test
  void trimmedOffsetsFailUnlessTheUserAcceptsTheLoss() {
    Lake.create("trimmed", "id INT", 1);
    Lake.write("trimmed", message("{}"), message("{}"), message("{}"));
    Lake.compact("trimmed");
    Lake.STREAMS.log(StreamId.parse("trimmed"), 0).trim(2);
    String fromZero = "subscribe=trimmed startingOffsets={\"trimmed\":{\"0\":0}}";

    assertThat(text(load("subscribe=trimmed").select("offset"))).containsExactly("2");
    assertThatThrownBy(() -> text(load(fromZero))).hasMessageContaining("failOnDataLoss");
    Dataset<Row> skipping = load(fromZero + " failOnDataLoss=false").select("offset");
    assertThat(text(skipping)).containsExactly("2");
    assertThat(Lake.scanOf(skipping).longMetric("trimmedOffsets").value()).isEqualTo(2);
  }

  @Test
  void worksAsATableOfTheSessionCatalog() {
    Lake.sql(
        "CREATE TABLE kept USING lakestream OPTIONS (warehouse '"
            + Lake.FOLDER
            + "', subscribe 'ranges')");
    assertThat(Lake.sql("SELECT count(*) FROM kept WITH ('startingTimestamp' = '3000')"))
        .containsExactly("2");
    Lake.sql("DROP TABLE kept");
  }

  @Test
  void namesACorruptObjectAndAlwaysClosesTheWarehouse(@TempDir Path folder) throws IOException {
    // SQLite removes this file when its last connection closes.
    Path openMarker = folder.resolve("metadata.db-wal");
    try (StreamCatalog streams = Lakestream.open(Map.of("warehouse", folder.toString()))) {
      streams.createStream(StreamId.parse("s"), "id INT", Map.of("partitions", "1"));
      try (StreamWriter writer = streams.openWriter(StreamId.parse("s"))) {
        writer.write(message("{}")).join();
        writer.write(message("{}")).join();
      }
      assertThat(openMarker).exists();
    }
    Dataset<Row> read =
        raw().option("warehouse", folder.toString()).option("subscribe", "s").load();
    assertThat(text(read.limit(1))).hasSize(1);
    assertThat(openMarker).doesNotExist();

    Path object;
    try (Stream<Path> files = Files.walk(folder.resolve("wal"))) {
      object = files.filter(Files::isRegularFile).findFirst().orElseThrow();
    }
    Files.write(object, new byte[(int) Files.size(object)]);
    assertThatThrownBy(() -> text(read)).hasMessageContaining(object.getFileName().toString());
    assertThat(openMarker).doesNotExist();
  }

  private static Dataset<Row> load(String options) {
    return raw()
        .options(
            Arrays.stream(options.split(" "))
                .map(option -> option.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])))
        .load();
  }
}
