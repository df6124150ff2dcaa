package dev.lakestream.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lakestream.Lakestream;
import dev.lakestream.api.Log;
import dev.lakestream.api.Message;
import dev.lakestream.api.StreamCatalog;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamWriter;
import dev.lakestream.internal.log.LogIndex;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.log.WalSection;
import dev.lakestream.internal.warehouse.Warehouse;
import dev.lakestream.internal.warehouse.WarehouseConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A warehouse that a test fills, compacts and inspects without Flink. */
final class TestLake implements AutoCloseable {
  final Path folder;
  final StreamCatalog catalog;
  private final Map<String, String> options;

  TestLake(Path folder) {
    this.folder = folder;
    this.options = Map.of("warehouse", folder.toString());
    this.catalog = Lakestream.open(options);
  }

  void create(String stream, String columns, Map<String, String> streamOptions) {
    catalog.createStream(StreamId.parse(stream), columns, streamOptions);
  }

  void write(String stream, List<Message> messages) {
    try (StreamWriter writer = catalog.openWriter(StreamId.parse(stream))) {
      var acknowledgements = messages.stream().map(writer::write).toList();
      writer.flush();
      acknowledgements.forEach(CompletableFuture::join);
    }
  }

  /** Writes {"id":N} for each N in [from, until): to partition N % partitions, at N seconds. */
  void writeIds(String stream, int from, int until, int partitions) {
    write(
        stream,
        IntStream.range(from, until)
            .mapToObj(
                id ->
                    text("{\"id\":" + id + "}")
                        .withPartition(id % partitions)
                        .withTimestamp(id * 1000L))
            .toList());
  }

  Log log(String stream, int partition) {
    return catalog.log(StreamId.parse(stream), partition);
  }

  void compact(String stream) {
    try (Warehouse warehouse = Warehouse.open(config())) {
      warehouse.materializer().compactAll(warehouse.streams().load(StreamId.parse(stream)));
    }
  }

  WarehouseConfig config() {
    return WarehouseConfig.of(options);
  }

  /** Takes offsets that hold no record, as a write does that reaches the index too late. */
  void leaveGap(String stream, int partition, int offsets) {
    try (Warehouse warehouse = Warehouse.open(config())) {
      LogRef log = warehouse.streams().load(StreamId.parse(stream)).log(partition);
      WalSection section = new WalSection("late", true, 100, List.of(offsets), 0, 100, 0, 1, 0, 0);
      new LogIndex(warehouse.storage(), log).append(section, 0, 0);
    }
  }

  /** The keys of a partition's WAL objects. */
  List<String> walObjects(String stream, int partition) {
    try (Warehouse warehouse = Warehouse.open(config())) {
      LogRef log = warehouse.streams().load(StreamId.parse(stream)).log(partition);
      return new LogIndex(warehouse.storage(), log)
          .records(0, LogIndex.UNBOUNDED)
          .map(record -> WalSection.objectKey(record.location()))
          .toList();
    }
  }

  static Message text(String value) {
    return Message.of(value.getBytes(UTF_8));
  }

  /** The messages of a failure and of all its causes. */
  static String failureOf(ThrowingCallable action) {
    Throwable failure = catchThrowable(action);
    assertThat(failure).as("the failure").isNotNull();
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(Throwable::toString)
        .collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
