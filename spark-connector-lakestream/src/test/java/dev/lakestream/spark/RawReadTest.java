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
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RawReadTest {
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
    assertThat(Lake.metric(skipping, "offsetOutOfRange")).isEqualTo(2);
    assertThat(Lake.metric(skipping, "dataLoss")).isEqualTo(1);
    assertThatThrownBy(() -> load(fromZero).count()).hasMessageContaining("failOnDataLoss");
    assertThat(load(fromZero + " failOnDataLoss=false").count()).isEqualTo(1);
  }

  @Test
  void worksAsATableOfTheSessionCatalog(@TempDir Path checkpoint) throws Exception {
    Lake.create("timed", "id INT", 1);
    Lake.write(
        "timed", message("{}").withTimestamp(1), message("{}").withTimestamp(3000), message("{}"));
    Lake.sql(
        "CREATE TABLE kept USING lakestream OPTIONS (warehouse '"
            + Lake.FOLDER
            + "', subscribe 'timed')");
    assertThat(Lake.sql("SELECT count(*) FROM kept WITH ('startingTimestamp' = '3000')"))
        .containsExactly("2");
    Dataset<Row> stream =
        Lake.SPARK.readStream().option("startingOffsets", "earliest").table("kept");
    assertThat(Sources.drain(stream.select("offset"), checkpoint))
        .containsExactly(List.of("0", "1", "2"));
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
    return raw().options(Lake.options(options)).load();
  }
}
