package dev.lakestream.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Cursor;
import dev.lakestream.api.Message;
import dev.lakestream.api.Position;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.api.StreamWriter;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Appends three readings to a stream, then prints those that a durable cursor has not seen. */
public final class WriteAndRead {
  private WriteAndRead() {}

  /** The one argument, if given, is the warehouse's folder. */
  public static void main(String[] args) {
    run(args.length > 0 ? args[0] : "warehouse", System.out);
  }

  static void run(String warehouse, PrintStream out) {
    StreamId readings = StreamId.parse("default.readings");
    try (StreamCatalog catalog = Lakestream.open(Map.of("warehouse", warehouse))) {
      if (!catalog.streamExists(readings)) {
        catalog.createStream(readings, "celsius INT", Map.of("partitions", "1"));
      }

      try (StreamWriter writer = catalog.openWriter(readings)) {
        List<CompletableFuture<Position>> writes =
            Stream.of(19, 20, 22)
                .map(celsius -> Message.of(("{\"celsius\":" + celsius + "}").getBytes(UTF_8)))
                .map(writer::write)
                .toList();
        // Each future completes when its record is durable and visible.
        writes.forEach(CompletableFuture::join);
      }

      try (Cursor cursor = catalog.log(readings, 0).openCursor("printer")) {
        for (StreamRecord record : cursor.read(100)) {
          out.println(record.offset() + ": " + new String(requireNonNull(record.value()), UTF_8));
          cursor.acknowledge(record.offset());
        }
      }
    }
  }
}
