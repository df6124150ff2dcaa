package dev.lakestream.spark.internal.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamRef;
import dev.lakestream.testing.Failures;
import dev.lakestream.testing.Fuzz;
import dev.lakestream.testing.JsonMutations;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamOffsetFuzzTest {
  @Test
  void damagedOffsetsAreReadOrRefusedAsTheCheckpoints() {
    StreamRef stream = new StreamRef(StreamId.parse("a.b"), "one");
    String json = StreamOffset.EMPTY.with(Map.of(stream, Map.of(0, 5L, 1, 70L))).json();
    new Fuzz("Spark offsets", 1, 1000)
        .naming("this query's checkpoint")
        .run(
            json.getBytes(UTF_8),
            JsonMutations::once,
            input -> {
              StreamOffset offset = StreamOffset.parse(new String(input, UTF_8));
              return offset.streams().stream().map(offset::offsets).toList();
            });
  }

  @Test
  void newerOnesAskForAnUpgrade() {
    Failures.assertFails(
        LakestreamException.Kind.INVALID, () -> StreamOffset.parse("{\"version\":2}"), "Upgrade");
  }
}
