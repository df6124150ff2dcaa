package dev.lakestream.spark;

import static dev.lakestream.spark.Sources.next;
import static dev.lakestream.spark.Sources.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakestream.api.StreamId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.SupportsRealTimeMode;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The source alone, called as a query calls it. */
@Timeout(120)
class StreamingOffsetsTest {
  @TempDir Path checkpoint;
  private final List<MicroBatchStream> opened = new ArrayList<>();

  @AfterEach
  void stopSources() {
    opened.forEach(MicroBatchStream::stop);
  }

  @Test
  void offsetsKeepTheirStoredForm() throws IOException {
    Lake.create("stored", "id INT", 2);
    Lake.writeIds("stored", 1, 0, 3);
    MicroBatchStream source = open("subscribe=stored");
    String fixed =
        """
        {"version":1,"streams":{"a.b":{"incarnation":"x1","offsets":{"2":23,"10":9007199254740993}},\
        "shop.orders":{"incarnation":"y2","offsets":{"0":0}}}}""";

    assertThat(source.deserializeOffset(fixed).json()).isEqualTo(fixed);
    assertThat(source.initialOffset().json().replaceFirst("(?<=incarnation\":\")[^\"]+", "x"))
        .isEqualTo(
            "{\"version\":1,\"streams\":{\"default.stored\":{\"incarnation\":\"x\",\"offsets\":{\"0\":0,\"1\":3}}}}");
    assertThat(Files.readString(checkpoint.resolve("0"))).isEqualTo(source.initialOffset().json());
    Map.of(
            "{\"orders\":{\"0\":23}}",
            "another source",
            fixed.replace("\"version\":1", "\"version\":2"),
            "newer release",
            fixed.replace("23", "-1"),
            "damaged",
            fixed.replace("23", "null"),
            "damaged",
            fixed.substring(0, 40),
            "damaged",
            "{\"version\":1}",
            "damaged")
        .forEach(
            (json, phrase) ->
                assertThatThrownBy(() -> source.deserializeOffset(json))
                    .hasMessageContaining(phrase));
  }

  @Test
  void aDroppedOrRecreatedStreamIsDataLoss() {
    Lake.create("reborn", "id INT", 1);
    Lake.writeIds("reborn", 0, 0, 2);
    MicroBatchStream strict = open("subscribe=reborn startingOffsets=earliest");
    MicroBatchStream lenient = open("subscribe=reborn failOnDataLoss=false");
    MicroBatchStream table = table("reborn");
    Offset start = strict.initialOffset();
    Offset read = next(strict, start);

    Lake.STREAMS.dropStream(StreamId.parse("reborn"));
    assertThatThrownBy(() -> next(strict, read))
        .hasMessageContainingAll("reborn was dropped", "failOnDataLoss");
    assertThat(numbers(next(lenient, read))).isEmpty();

    Lake.create("reborn", "id STRING", 1);
    Lake.writeIds("reborn", 0, 0, 3);
    assertThatThrownBy(() -> next(strict, read)).hasMessageContaining("reborn was dropped");
    // A logged batch of the old stream must not be served from the new one.
    assertThatThrownBy(() -> strict.planInputPartitions(start, read))
        .hasMessageContaining("reborn was dropped");
    assertThat(lenient.planInputPartitions(start, read)).isEmpty();
    assertThat(lenient.planInputPartitions(read, next(lenient, read))).hasSize(1);
    assertThat(
            numbers(
                next(open("subscribe=reborn failOnDataLoss=false maxOffsetsPerTrigger=1"), read)))
        .isEqualTo("1");
    assertThatThrownBy(() -> next(table, read)).hasMessageContaining("start the query again");
    assertThat(numbers(next(table("reborn"), read))).isEqualTo("3");
  }

  @Test
  void aLogThatEndsBeforeTheCheckpointIsDataLoss() {
    Lake.create("shrunk", "id INT", 1);
    Lake.writeIds("shrunk", 0, 0, 2);
    MicroBatchStream source = open("subscribe=shrunk");
    Offset beyond =
        source.deserializeOffset(source.initialOffset().json().replace("{\"0\":2}", "{\"0\":7}"));

    assertThatThrownBy(() -> next(source, beyond)).hasMessageContainingAll("offset 7", "ends at 2");
    assertThat(numbers(next(open("subscribe=shrunk failOnDataLoss=false"), beyond))).isEqualTo("2");
  }

  @Test
  void aSmallBacklogWaitsButNotPastTheDelay() {
    Lake.create("trickle", "id INT", 1);
    MicroBatchStream patient = open("subscribe=trickle minOffsetsPerTrigger=3");
    MicroBatchStream hasty = open("subscribe=trickle minOffsetsPerTrigger=3 maxTriggerDelay=1ms");
    Offset start = next(patient, patient.initialOffset());
    assertThat(next(hasty, start)).isEqualTo(start);

    Lake.writeIds("trickle", 0, 0, 2);
    assertThat(next(patient, start)).isEqualTo(start);
    while (next(hasty, start).equals(start)) {
      Thread.onSpinWait();
    }
    Lake.writeIds("trickle", 0, 2, 3);
    assertThat(numbers(next(patient, start))).isEqualTo("3");
  }

  @Test
  void availableNowReadsAllThatWasThereAndNothingLater() {
    Lake.create("fixed", "id INT", 2);
    Lake.writeIds("fixed", 0, 0, 100);
    Lake.writeIds("fixed", 1, 0, 301);
    MicroBatchStream source =
        open(
            "subscribe=fixed startingOffsets=earliest minOffsetsPerTrigger=400 maxOffsetsPerTrigger=400");
    ((SupportsTriggerAvailableNow) source).prepareForTriggerAvailableNow();
    Offset first = next(source, source.initialOffset());
    Lake.writeIds("fixed", 0, 100, 101);

    assertThat(numbers(first)).isEqualTo("99 301");
    assertThat(numbers(next(source, first))).isEqualTo("100 301");
  }

  @Test
  void aPartitionLeftOutOfARunKeepsItsPlace() {
    Lake.create("shared", "id INT", 2);
    Lake.writeIds("shared", 1, 0, 2);
    Offset start = open("subscribe=shared").initialOffset();
    Lake.writeIds("shared", 0, 0, 1);
    Lake.writeIds("shared", 1, 2, 3);

    assertThat(numbers(next(open("assign={\"shared\":[0]}"), start))).isEqualTo("1 2");
  }

  @Test
  void realTimeModeRefusesBatchLimits() {
    Lake.create("unlimited", "id INT", 1);
    SupportsRealTimeMode source =
        (SupportsRealTimeMode) open("subscribe=unlimited maxOffsetsPerTrigger=1");

    assertThatThrownBy(source::prepareForRealTimeMode)
        .hasMessageContainingAll("maxOffsetsPerTrigger", "real-time mode");
  }

  private MicroBatchStream open(String options) {
    return open(Sources.raw(options).load());
  }

  private MicroBatchStream table(String name) {
    return open(
        Lake.SPARK.readStream().option("failOnDataLoss", false).table("lake.default." + name));
  }

  private MicroBatchStream open(Dataset<Row> rows) {
    MicroBatchStream source = Sources.open(rows, checkpoint);
    opened.add(source);
    return source;
  }
}
