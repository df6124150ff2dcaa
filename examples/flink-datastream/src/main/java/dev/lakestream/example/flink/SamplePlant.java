package dev.lakestream.example.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.api.StreamWriter;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The job's streams, filled and shown with the plain Java API. */
final class SamplePlant {
  private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

  private SamplePlant() {}

  static void createAndFill(String warehouse) {
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse))) {
      catalog.createNamespace("plant", Map.of());
      for (String name : List.of("readings", "peaks", "alerts")) {
        StreamId stream = new StreamId("plant", name);

        catalog.createStream(stream, "sensor STRING, celsius INT", Map.of("partitions", "2"));
      }
      try (StreamWriter writer = catalog.openWriter(new StreamId("plant", "readings"))) {
        List<CompletableFuture<Position>> writes =
            Stream.of(
                    reading(5, "boiler", 71),
                    reading(10, "pump", 40),
                    reading(65, "boiler", 78),
                    // It arrives out of order, and still counts for the first minute.
                    reading(50, "boiler", 74),
                    reading(70, "pump", 42),
                    reading(90, "boiler", 86),
                    reading(110, "pump", 41))
                .map(writer::write)
                .toList();
        writes.forEach(CompletableFuture::join);
      }
    }
  }

  private static Message reading(int second, String sensor, int celsius) {
    String json = "{\"sensor\":\"" + sensor + "\",\"celsius\":" + celsius + "}";
    return Message.of(sensor.getBytes(UTF_8), json.getBytes(UTF_8))
        .withTimestamp(NOON.plusSeconds(second).toEpochMilli());
  }

  static void printResults(String warehouse, PrintStream out) {
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse))) {
      for (String name : List.of("peaks", "alerts")) {
        StreamId stream = new StreamId("plant", name);
        IntStream.range(0, catalog.loadStream(stream).partitionCount())
            .mapToObj(partition -> catalog.log(stream, partition).read(0, 100))
            .flatMap(List::stream)
            .map(SamplePlant::describe)
            .sorted()
            .forEach(line -> out.println(stream + " " + line));
      }
    }
  }

  /** A result's timestamp is the last millisecond of its window. */
  private static String describe(StreamRecord record) {
    return Instant.ofEpochMilli(record.timestampMillis())
        + " "
        + new String(requireNonNull(record.value()), UTF_8);
  }
}
