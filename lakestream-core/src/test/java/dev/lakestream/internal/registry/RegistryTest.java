package dev.lakestream.internal.registry;

import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.log.LogRef;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.StubRegistry;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a registry, and a warehouse that uses it for the stream {@code s}. */
@Timeout(120)
abstract class RegistryTest {
  static final String SUBJECT = "s-value";
  static final String ID = "{'name':'id','type':'int'}";

  final StubRegistry registry = new StubRegistry();
  TestWarehouse warehouse;

  @BeforeEach
  void open(@TempDir Path folder) {
    warehouse =
        new TestWarehouse(folder, RegistryClient.of(Map.of("schema-registry.url", registry.url())));
  }

  @AfterEach
  void close() throws IOException {
    registry.close();
    warehouse.close();
  }

  StreamDescriptor create(String... options) {
    return warehouse.create(
        "s",
        "",
        Stream.concat(Stream.of("subject", "auto", "partitions", "1"), Stream.of(options))
            .toArray(String[]::new));
  }

  /** As a query that is planned some time later finds it. */
  StreamDescriptor load(StreamDescriptor stream) {
    warehouse.clock.advance(Duration.ofMinutes(1));
    return warehouse.sound().streams().load(stream.id());
  }

  StreamDescriptor stored(StreamDescriptor stream) {
    return warehouse.sound().streams().load(stream.ref());
  }

  static String columns(StreamDescriptor stream) {
    return Column.toSql(stream.schema().columns());
  }

  /** As one batch. */
  void write(StreamDescriptor stream, byte[]... values) {
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (byte[] value : values) {
        writer.append(0, 1, null, 0, value, value == null ? 0 : value.length, List.of());
      }
      writer.flush();
    }
  }

  void compact(StreamDescriptor stream) {
    warehouse.sound().materializer().compactAll(stream);
  }

  /** Its rows, then each dead letter's offset and reason. */
  List<String> read(StreamDescriptor stream) {
    List<String> letters = new ArrayList<>();
    ScanListener listener =
        new ScanListener() {
          @Override
          public void onDeadLetter(LogRef log, long offset, String reason) {
            letters.add(offset + ": " + reason);
          }
        };
    List<Object> rows = warehouse.rows(stream, 0, stream.schema().userTableColumns(), listener);
    return Stream.concat(rows.stream().map(String::valueOf), letters.stream()).toList();
  }

  List<byte[]> replay(StreamDescriptor stream) {
    return warehouse.records(stream, 0).stream().map(StreamRecord::value).toList();
  }
}
