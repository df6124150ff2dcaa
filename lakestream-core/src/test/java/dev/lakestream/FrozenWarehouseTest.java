package dev.lakestream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.Header;
import dev.lakestream.api.StreamId;
import dev.lakestream.api.StreamRecord;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.clean.Cleaner;
import dev.lakestream.internal.codec.BadRecordException;
import dev.lakestream.internal.delta.KernelReader;
import dev.lakestream.internal.registry.SchemaRegistry;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.ByteBuilder;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.Frozen;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.TestWarehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A stream of every type in each format, as each release stored it. Replay encodes the rows of its
 * files again, so this holds the encoders too.
 */
class FrozenWarehouseTest {
  private static final List<String> FORMATS = List.of("json", "avro", "protobuf");
  private static final String COLUMNS =
      """
      b BOOLEAN, i8 TINYINT, i16 SMALLINT, i32 INT, i64 BIGINT, f FLOAT, d DOUBLE,
      small DECIMAL(9,2), large DECIMAL(38,10), day DATE, clock TIME(3), ts TIMESTAMP(6),
      instant TIMESTAMP_LTZ(3), s STRING, bytes BYTES, list ARRAY<INT NOT NULL>,
      pairs MAP<STRING, DOUBLE NOT NULL>, nested ROW<x INT, y STRING>
      """;
  private static final byte[] MISFIT = {-1};

  /** Each round writes that many rows, and then one record that does not fit. */
  private static final int ROWS = 30;

  @TempDir Path folder;
  private final Random random = new Random(1);

  static List<Path> releases() throws IOException {
    return Frozen.all("warehouse");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itReplaysAndGoesOn(Path zip) throws IOException {
    Frozen.thaw(zip, folder);
    try (TestWarehouse warehouse = open()) {
      assertThat(warehouse.sound().verifier().verify().isDamaged()).isFalse();
      for (String format : FORMATS) {
        StreamDescriptor stream = warehouse.sound().streams().load(StreamId.parse(format));
        List<String> written = new ArrayList<>(Files.readAllLines(folder.resolve(format + ".txt")));
        assertHolds(warehouse, stream, written, 2);
        assertThat(warehouse.api().log(stream.id(), 0).listCursors()).isEqualTo(Map.of("c", 8L));

        written.addAll(writeRound(warehouse, stream));
        warehouse.sound().materializer().compactAll(stream);
        warehouse.sound().materializer().mergeAll(stream);
        for (int pass = 0; pass < 3; pass++) {
          warehouse.clock.advance(Duration.ofHours(2));
          assertThat(warehouse.sound().cleaner().clean(Cleaner.MIN_GRACE, () -> false).failures())
              .isEmpty();
        }
        assertHolds(warehouse, stream, written, 4);
      }
      assertThat(warehouse.sound().verifier().verify().isDamaged()).isFalse();
    }
  }

  /** Two compacted rounds under different columns, and a third in the WAL. */
  @Frozen.Maker
  void freeze() throws IOException {
    try (TestWarehouse warehouse = open()) {
      for (String format : FORMATS) {
        StreamDescriptor first =
            warehouse.create(
                format,
                COLUMNS,
                "format",
                format,
                "partitions",
                "1",
                "table.formats",
                "iceberg,delta");
        List<String> written = writeRound(warehouse, first);
        warehouse.sound().materializer().compactAll(first);
        StreamDescriptor second =
            warehouse
                .sound()
                .streams()
                .alter(
                    first.id(),
                    edits -> edits.retype(List.of("i16"), ColumnType.INT),
                    UnaryOperator.identity());
        written.addAll(writeRound(warehouse, second));
        warehouse.sound().materializer().compactAll(second);
        warehouse.sound().materializer().mergeAll(second);
        written.addAll(writeRound(warehouse, second));
        try (var cursor = warehouse.api().log(second.id(), 0).openCursor("c")) {
          cursor.acknowledge(7);
        }
        assertThat(warehouse.tableColumn(format, "_stream_raw")).containsOnlyNulls();
        Files.write(folder.resolve(format + ".txt"), written);
      }
    }
    Frozen.freeze(folder, "warehouse");
  }

  private TestWarehouse open() {
    return TestWarehouse.movable(folder.resolve("warehouse"), SchemaRegistry.NONE);
  }

  private static void assertHolds(
      TestWarehouse warehouse, StreamDescriptor stream, List<String> written, int compactedRounds) {
    assertThat(warehouse.records(stream, 0)).map(FrozenWarehouseTest::describe).isEqualTo(written);

    List<Long> rows =
        LongStream.range(0, compactedRounds * (ROWS + 1L))
            .filter(offset -> offset % (ROWS + 1) < ROWS)
            .boxed()
            .toList();
    String name = stream.id().name();
    assertThat(warehouse.tableColumn(name, "_stream_offset")).hasSameSizeAs(rows).containsAll(rows);
    assertThat(
            KernelReader.latest(warehouse.folder.resolve(stream.folder())).column("_stream_offset"))
        .hasSameSizeAs(rows)
        .containsAll(rows);
    assertThat(warehouse.tableColumn(name + "_dlt", "reason")).hasSize(compactedRounds);
  }

  private List<String> writeRound(TestWarehouse warehouse, StreamDescriptor stream) {
    List<String> written = new ArrayList<>();
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int number = 0; number <= ROWS; number++) {
        byte[] key = ("k" + number).getBytes(UTF_8);
        byte[] value = number < ROWS ? encodeAnyRow(stream) : MISFIT;
        List<Header> headers = List.of(new Header("h", key), new Header("h", null));
        writer.append(0, number, key, key.length, value, value.length, headers);
        written.add(describe(number, key, value, headers));
      }
      writer.flush();
    }
    return written;
  }

  private byte[] encodeAnyRow(StreamDescriptor stream) {
    StructVector row = RandomRows.rows(stream.schema().columns(), 1, random);
    ByteBuilder value = new ByteBuilder(256);
    try {
      stream.codec(stream.schema().version()).encode(row, 0, value);
      return value.toArray();
    } catch (BadRecordException beyondTheFormat) {
      return encodeAnyRow(stream);
    }
  }

  private static String describe(StreamRecord record) {
    return describe(record.timestampMillis(), record.key(), record.value(), record.headers());
  }

  private static String describe(long millis, byte[] key, byte[] value, List<Header> headers) {
    HexFormat hex = HexFormat.of();
    return millis + " " + hex.formatHex(key) + " " + hex.formatHex(value) + " " + headers;
  }
}
