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
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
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

  @Test
  void anUnknownStreamFailsTheJobByName() {
    StreamExecutionEnvironment environment = LocalFlink.environment(LocalFlink.streaming());
    environment.fromData("a").sinkTo(valid().setStream("missing").build());

    assertThatThrownBy(environment::execute).rootCause().hasMessageContaining("default.missing");
  }

  @Test
  void buildChecksItsArguments() {
    Object notSerializable = new Object();
    Map.of(
            "'warehouse' is missing", LakestreamSink.<String>builder(),
            "setStream", LakestreamSink.<String>builder().setWarehouse(warehouse.toString()),
            "without a serializer", builder("s").setKeySerializationSchema(word -> bytes(word)),
            "Keep one", valid().setRecordSerializer(word -> Message.of(bytes(word))),
            "'a/b'", valid().setStream("a/b"),
            "metdata", valid().setOption("metdata", "x"),
            "flush interval", valid().setFlushInterval(Duration.ZERO),
            "not serializable",
                valid().setKeySerializationSchema(word -> bytes(word + notSerializable.hashCode())))
        .forEach(
            (message, builder) -> assertThatThrownBy(builder::build).hasMessageContaining(message));
  }

  private LakestreamSinkBuilder<String> valid() {
    return builder("s").setValueSerializationSchema(new SimpleStringSchema());
  }

  private LakestreamSinkBuilder<String> builder(String stream) {
    return LakestreamSink.<String>builder().setWarehouse(warehouse.toString()).setStream(stream);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
