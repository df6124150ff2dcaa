package dev.lakestream.spark;

import static dev.lakestream.spark.Lake.SPARK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.Lakestream;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.testing.Frozen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each release's checkpoint of a query from one stream to another. Its second batch was written,
 * but Spark had not noted that, and so runs it again.
 */
@Timeout(180)
class FrozenCheckpointTest {
  private static final StreamId IN = StreamId.parse("in");
  private static final StreamId OUT = StreamId.parse("out");

  @TempDir Path folder;

  static List<Path> releases() throws IOException {
    return Frozen.all("checkpoint");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aRestartedQueryRepeatsNothingAndReadsOn(Path zip) throws Exception {
    Frozen.thaw(zip, folder);
    try (StreamCatalog catalog = Lakestream.open(options())) {
      writeAndRun(catalog, "c");

      assertThat(catalog.log(OUT, 0).read(0, 10))
          .map(record -> new String(record.value(), UTF_8))
          .containsExactly("a", "b", "c");
    }
  }

  @Frozen.Maker
  void freeze() throws Exception {
    try (StreamCatalog catalog = Lakestream.open(options())) {
      Map<String, String> raw = Map.of("format", "raw", "partitions", "1", "table.formats", "none");
      catalog.createStream(IN, "v STRING", raw);
      catalog.createStream(OUT, "v STRING", raw);
      writeAndRun(catalog, "a");
      writeAndRun(catalog, "b");
    }
    Files.delete(folder.resolve("checkpoint/commits/1"));
    Files.deleteIfExists(folder.resolve("checkpoint/commits/.1.crc"));
    Frozen.freeze(folder, "checkpoint");
  }

  private Map<String, String> options() {
    return Map.of("warehouse", folder.resolve("warehouse").toString());
  }

  private void writeAndRun(StreamCatalog catalog, String value) throws Exception {
    try (StreamWriter writer = catalog.openWriter(IN)) {
      writer.write(Lake.message(value)).join();
    }
    SPARK
        .readStream()
        .format("lakestream")
        .options(options())
        .option("subscribe", IN.name())
        .option("startingOffsets", "earliest")
        .load()
        .select("value")
        .writeStream()
        .format("lakestream")
        .options(options())
        .option("topic", OUT.name())
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
  }
}
