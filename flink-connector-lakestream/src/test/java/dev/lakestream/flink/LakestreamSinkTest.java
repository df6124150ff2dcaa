package dev.lakestream.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Header;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.write.KeyPartitioner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SerializationSchema.InitializationContext;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LakestreamSinkTest {
  private static final Header TRACE = new Header("trace", bytes("t1"));

  @TempDir Path warehouse;

  @Test
  void writesBytesAndMessagesWithTheMostSpecificTimestamp() throws Exception {
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse.toString()))) {
      for (String name : List.of("bytes", "messages")) {
        catalog.createStream(StreamId.parse(name), "line STRING", Map.of("format", "raw"));
      }
      StreamExecutionEnvironment environment = LocalFlink.environment(LocalFlink.streaming());
      environment.setParallelism(1);
      DataStream<String> words = environment.fromData("own", "element");
      words.sinkTo(
          builder("bytes")
              .setKeySerializationSchema(word -> bytes("k"))
              .setValueSerializationSchema(new SimpleStringSchema())
              .build());
      words
          .assignTimestampsAndWatermarks(
              WatermarkStrategy.<String>noWatermarks().withTimestampAssigner((word, time) -> 2000))
          .sinkTo(
              builder("messages")
                  .setRecordSerializer(
                      word ->
                          word.equals("own")
                              ? Message.of(bytes(word)).withPartition(3).withTimestamp(1000)
                              : Message.of(null).withPartition(3).withHeaders(List.of(TRACE)))
                  .build());
      long before = System.currentTimeMillis();
      environment.execute();

      List<StreamRecord> keyed =
          catalog
              .log(StreamId.parse("bytes"), KeyPartitioner.partition(bytes("k"), 1, 4))
              .read(0, 10);
      assertThat(keyed).map(StreamRecord::value).containsExactly(bytes("own"), bytes("element"));
      assertThat(keyed.get(0).key()).isEqualTo(bytes("k"));
      assertThat(keyed.get(0).timestampMillis()).isBetween(before, System.currentTimeMillis());

      List<StreamRecord> messages = catalog.log(StreamId.parse("messages"), 3).read(0, 10);
      assertThat(messages).map(StreamRecord::timestampMillis).containsExactly(1000L, 2000L);
      assertThat(messages).map(StreamRecord::value).containsExactly(bytes("own"), null);
      assertThat(messages.get(1).headers()).containsExactly(TRACE);
    }
  }

  /** Writes each word to the stream that its first letter names, and only once it is open. */
  private static final class ByInitial
      implements MessageSerializationSchema<String>, StreamSelector<String> {
    private static final long serialVersionUID = 1L;
    private transient String prefix;

    @Override
    public void open(InitializationContext context) {
      prefix = "default.";
    }

    @Override
    public String selectStream(String word) {
      return prefix + word.charAt(0);
    }

    @Override
    public Message serialize(String word) {
      return Message.of(bytes(word)).withHeaders(List.of(TRACE, new Header("empty", null)));
    }
  }

  @Test
  void selectorsChooseStreamsAndPartitionersChoosePartitions() throws Exception {
    try (TestLake lake = new TestLake(warehouse)) {
      for (String name : List.of("a", "b", "dealt_a", "dealt_b", "fixed", "own", "sticky")) {
        lake.create(name, "line STRING", Map.of("format", "raw", "partitions", "2"));
      }
      lake.create("keyed", "id STRING", Map.of("primary-key", "id", "partitions", "2"));
      StreamExecutionEnvironment environment = LocalFlink.environment(LocalFlink.batch());
      environment.setParallelism(1);
      DataStream<String> words = environment.fromData("a1", "b1", "a2", "b2", "a3");
      words.sinkTo(
          unnamed().setRecordSerializer(new ByInitial()).setShuffleByPartition(true).build());
      words.sinkTo(
          unnamed()
              .setStreamSelector(word -> "dealt_" + word.charAt(0))
              .setValueSerializationSchema(new SimpleStringSchema())
              .setPartitioner(LakestreamPartitioner.roundRobin())
              .build());
      words
          .partitionCustom(
              (initial, subtasks) -> initial.equals("a") ? 2 : 1, word -> word.substring(0, 1))
          .sinkTo(valid().setStream("fixed").setPartitioner(LakestreamPartitioner.fixed()).build())
          .setParallelism(3);
      words.sinkTo(
          valid()
              .setStream("own")
              .setKeySerializationSchema(word -> bytes(word.substring(1)))
              .setPartitioner(
                  (word, key, value, stream, partitions) ->
                      stream.equals("default.own") && key[0] == '2' && value[0] == word.charAt(0)
                          ? partitions[1]
                          : 0)
              .build());
      words.sinkTo(valid().setStream("sticky").build());
      words
          .map(word -> "{ \"id\" : \"" + word + "\" }")
          .sinkTo(valid().setStream("keyed").setShuffleByPartition(true).build());

      environment.execute();

      assertThat(partitions(lake, "a")).containsExactlyInAnyOrder("a1 a2 a3", "");
      assertThat(partitions(lake, "b")).containsExactlyInAnyOrder("b1 b2", "");
      assertThat(Stream.of(0, 1).flatMap(partition -> lake.log("b", partition).read(0, 9).stream()))
          .map(StreamRecord::headers)
          .containsOnly(List.of(TRACE, new Header("empty", null)));
      assertThat(partitions(lake, "dealt_a")).containsExactly("a1 a3", "a2");
      assertThat(partitions(lake, "dealt_b")).containsExactly("b1", "b2");
      assertThat(partitions(lake, "fixed")).containsExactly("a1 a2 a3", "b1 b2");
      assertThat(partitions(lake, "own")).containsExactly("a1 b1 a3", "a2 b2");
      assertThat(partitions(lake, "sticky")).containsExactlyInAnyOrder("a1 b1 a2 b2 a3", "");
      assertThat(String.join("", partitions(lake, "keyed"))).contains("a1", "b1", "a2", "b2", "a3");
    }
  }

  private static List<String> partitions(TestLake lake, String stream) {
    return Stream.of(0, 1)
        .map(
            partition ->
                lake.log(stream, partition).read(0, 100).stream()
                    .map(record -> new String(record.value(), UTF_8))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  @Test
  void lineageNamesTheStreamAndNoSecret() {
    LakestreamSinkBuilder<String> builder =
        LakestreamSink.<String>builder()
            .setWarehouse("s3://bucket/lake")
            .setOption("metadata", "oxia://127.0.0.1:1/default")
            .setOption("s3.access-key-id", "someone")
            .setOption("s3.secret-access-key", "hush")
            .setValueSerializationSchema(new SimpleStringSchema());

    assertThat(builder.setStream("shop.orders").build().getLineageVertex().datasets())
        .singleElement()
        .returns("shop.orders", LineageDataset::name)
        .asString()
        .contains("s3://bucket/lake")
        .doesNotContain("hush");
  }

  private LakestreamSinkBuilder<String> unnamed() {
    return LakestreamSink.<String>builder().setWarehouse(warehouse.toString());
  }

  @Test
  void buildChecksItsArguments() {
    Object notSerializable = new Object();
    Map.of(
            "two ways",
            valid().setStreamSelector(word -> word),
            "discovery interval",
            valid().setPartitionDiscoveryInterval(Duration.ZERO),
            "'warehouse' is missing",
            LakestreamSink.<String>builder(),
            "setStream",
            LakestreamSink.<String>builder().setWarehouse(warehouse.toString()),
            "without a serializer",
            builder("s").setKeySerializationSchema(word -> bytes(word)),
            "Keep one",
            valid().setRecordSerializer(word -> Message.of(bytes(word))),
            "'a/b'",
            valid().setStream("a/b"),
            "metdata",
            valid().setOption("metdata", "x"),
            "flush interval",
            valid().setFlushInterval(Duration.ZERO),
            "not serializable",
            valid().setKeySerializationSchema(word -> bytes(word + notSerializable.hashCode())))
        .forEach(
            (message, builder) -> assertThatThrownBy(builder::build).hasMessageContaining(message));
  }

  private LakestreamSinkBuilder<String> valid() {
    return builder("s").setValueSerializationSchema(new SimpleStringSchema());
  }

  private LakestreamSinkBuilder<String> builder(String stream) {
    return unnamed().setStream(stream);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
