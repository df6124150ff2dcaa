package dev.lakestream.internal.compact;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.journal.Journal;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds a stream named {@code s} of one-row files, whose ids count from 0. */
abstract class SmallFilesTest extends WarehouseTest {
  private int nextId;

  StreamDescriptor create(String... options) {
    return warehouse.create(
        "s",
        "id INT",
        Stream.concat(Stream.of("partitions", "1"), Stream.of(options)).toArray(String[]::new));
  }

  void commitFiles(StreamDescriptor stream, int count) {
    commitFiles(stream, count, Duration.ofSeconds(1));
  }

  /** Lets the pause pass before each. */
  void commitFiles(StreamDescriptor stream, int count, Duration pause) {
    for (int file = 0; file < count; file++) {
      warehouse.clock.advance(pause);
      warehouse.write(stream, 0, "{\"id\":" + nextId++ + "}");
      materializer().compactAll(stream);
    }
  }

  Materializer materializer() {
    return warehouse.sound().materializer();
  }

  Journal journal(StreamDescriptor stream) {
    return new Journal(warehouse.storage(), stream.ref());
  }

  List<Object> tableIds() {
    return warehouse.tableColumn("s", "id").stream().sorted().toList();
  }

  static List<Integer> ids(int from, int until) {
    return IntStream.range(from, until).boxed().toList();
  }
}
