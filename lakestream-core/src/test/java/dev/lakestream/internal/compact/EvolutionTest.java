package dev.lakestream.internal.compact;

import static dev.lakestream.api.LakestreamException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.api.StreamId;
import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.read.ScanListener;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnEdits;
import dev.lakestream.internal.schema.ColumnParser;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.write.RowEncoder;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.WarehouseTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvolutionTest extends WarehouseTest {
  private StreamDescriptor alter(UnaryOperator<ColumnEdits> edit) {
    return warehouse.sound().streams().alter(StreamId.parse("s"), edit, UnaryOperator.identity());
  }

  private static List<String> path(String dotted) {
    return dotted.isEmpty() ? List.of() : List.of(dotted.split("\\.", -1));
  }

  private static Column column(String sql) {
    return ColumnParser.parse(sql).get(0);
  }

  @Test
  void fieldsAddedInsideRowsListsAndMapsKeepTheirValues() {
    StreamDescriptor first =
        warehouse.create("s", "r ROW<a INT>, l ARRAY<ROW<a INT>>, m MAP<INT, ROW<a INT>>");
    warehouse.write(first, 0, "{\"r\":{\"a\":1},\"l\":[{\"a\":2}],\"m\":{\"3\":{\"a\":4}}}");
    Column b = column("b INT");
    StreamDescriptor second =
        alter(edits -> edits.add(path("r"), b).add(path("l.element"), b).add(path("m.value"), b));
    warehouse.write(
        second,
        0,
        "{\"r\":null,\"l\":null,\"m\":null}",
        "{\"r\":{\"a\":1,\"b\":5},\"l\":[{\"a\":2,\"b\":6}],\"m\":{\"3\":{\"a\":4,\"b\":7}}}");
    String expected =
        "[[[1, null], [[2, null]], [[3, [4, null]]]], [null, null, null], [[1, 5], [[2, 6]], [[3, [4, 7]]]]]";

    assertThat(rows(second).toString()).isEqualTo(expected);
    // As a job does that loaded the stream before the change.
    compact(first);

    assertThat(rows(second).toString()).isEqualTo(expected);
    assertThat(warehouse.indexRecords(second, 0)).hasSize(1);
    assertThat(warehouse.tableColumn("s", "r").toString())
        .isEqualTo("[Record(1, null), null, Record(1, 5)]");
    assertThat(warehouse.tableColumn("s", "l").get(2).toString()).isEqualTo("[Record(2, 6)]");
    assertThat(warehouse.tableColumn("s", "m").get(2).toString()).isEqualTo("{3=Record(4, 7)}");
  }

  @Test
  void aNameThatIsUsedAgainIsAnotherColumn() {
    StreamDescriptor first = warehouse.create("s", "a INT, b INT, r ROW<x INT, y INT>");
    warehouse.write(first, 0, "{\"a\":1,\"b\":2,\"r\":{\"x\":3,\"y\":4}}");
    compact(first);
    alter(
        edits ->
            edits
                .drop(path("a"))
                .rename(path("B"), "a")
                .retype(path("r"), column("r ROW<z INT, y BIGINT>").type()));
    StreamDescriptor third =
        alter(edits -> edits.add(path(""), column("b STRING")).move(path("b"), null));
    warehouse.write(third, 0, "{\"b\":\"\",\"a\":5,\"r\":null}");
    compact(third);

    assertThat(rows(third).toString()).isEqualTo("[[null, 2, [3, 4]], [, 5, null]]");
    assertThat(warehouse.tableColumn("s", "a")).containsExactlyInAnyOrder(2, 5);
    assertThat(third.schema().columns())
        .extracting(third.history()::physicalName)
        .containsExactly("b_106", "b", "r");
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "avro", "protobuf"})
  void randomChangesLoseNothingInTheWalInOneFileOrInAMerge(String format) {
    for (int seed = 0; seed < 6; seed++) {
      Random random = new Random(seed);
      List<StreamDescriptor> versions = new ArrayList<>();
      versions.add(
          warehouse.create(
              "s", Column.toSql(RandomRows.columns(random)), "partitions", "1", "format", format));
      List<Object> written = new ArrayList<>();
      for (int step = 0; step < 12; step++) {
        versions.add(alter(edits -> randomEdit(edits, random)));
        StreamDescriptor newest = versions.get(versions.size() - 1);
        writeRandom(versions.get(random.nextInt(versions.size())), random);
        writeRandom(newest, random);
        warehouse.records(newest, 0).stream()
            .skip(written.size())
            .forEach(record -> written.add(HexFormat.of().formatHex(record.value())));
        if (step % 3 == 2) {
          List<Object> rows = rows(newest);
          compact(newest);
          assertThat(rows(newest)).as("seed %d", seed).isEqualTo(rows).hasSameSizeAs(written);
        }
      }
      StreamDescriptor newest = versions.get(versions.size() - 1);
      List<Object> rows = rows(newest);
      warehouse.clock.advance(Duration.ofHours(1));
      warehouse.sound().materializer().mergeAll(versions.get(0));

      assertThat(warehouse.indexRecords(newest, 0)).hasSize(1);
      assertThat(rows(newest)).as("seed %d", seed).isEqualTo(rows);
      assertThat(warehouse.records(newest, 0))
          .extracting(record -> (Object) HexFormat.of().formatHex(record.value()))
          .isEqualTo(written);
      assertThat(warehouse.tableColumn("s", "_stream_raw"))
          .hasSameSizeAs(written)
          .containsOnlyNulls();
      warehouse.sound().streams().drop(newest.id());
    }
  }

  @Test
  void aRunningReaderGoesOnUntilItCouldGiveAWrongValue() {
    StreamDescriptor old =
        warehouse.create(
            "s", "n INT, d DECIMAL(5,1), gone INT, must INT NOT NULL", "partitions", "1");
    StreamDescriptor wide =
        alter(
            edits ->
                edits
                    .retype(path("n"), ColumnType.BIGINT)
                    .retype(path("d"), ColumnType.decimal(30, 1))
                    .drop(path("gone")));
    warehouse.write(wide, 0, "{\"n\":1,\"d\":2.5,\"must\":3}");
    for (int pass = 0; pass < 2; pass++) {
      assertThat(rows(old)).containsExactly(Arrays.asList(1L, 25L, null, 3L));
      compact(wide);
    }

    warehouse.write(wide, 0, "{\"n\":5000000000,\"must\":3}");
    for (int pass = 0; pass < 2; pass++) {
      assertFails(
          INVALID, () -> rows(old), "partition 0 of stream default.s", "(n INT) was widened");
      compact(wide);
    }

    warehouse.write(alter(edits -> edits.nullable(path("must"), true)), 0, "{}");
    assertFails(INVALID, () -> rows(wide), "'must' was NOT NULL");
  }

  @Test
  void anIncompatibleChangeIsRefusedAndChangesNothing() {
    StreamDescriptor stream =
        warehouse.create(
            "s",
            "k INT, n BIGINT, d DECIMAL(5,1), m MAP<INT, INT>, r ROW<a INT>",
            "key.fields",
            "k");

    assertFails(
        INVALID,
        () -> alter(e -> e.retype(path("n"), ColumnType.INT)),
        "default.s",
        "'n' from BIGINT to INT");
    assertFails(
        INVALID,
        () -> alter(e -> e.retype(path("r.a"), ColumnType.STRING)),
        "'r.a' from INT to STRING");
    assertFails(INVALID, () -> alter(e -> e.retype(path("d"), ColumnType.decimal(9, 2))), "'d'");
    assertFails(
        INVALID, () -> alter(e -> e.retype(path("m.key"), ColumnType.BIGINT)), "key cannot change");
    assertFails(
        INVALID, () -> alter(e -> e.add(path("r"), column("b INT NOT NULL"))), "'r.b' NOT NULL");
    assertFails(INVALID, () -> alter(e -> e.nullable(path("n"), false)), "'n' NOT NULL");
    assertFails(INVALID, () -> alter(e -> e.rename(path("k"), "key")), "'k'", "keys");
    assertFails(INVALID, () -> alter(e -> e.rename(path("n"), "D")), "two columns");
    assertFails(INVALID, () -> alter(e -> e.drop(path("r.a"))), "no fields");
    assertFails(INVALID, () -> alter(e -> e.drop(path("m.value"))), "MAP");
    assertFails(INVALID, () -> alter(e -> e.drop(path("nope"))), "no column 'nope'");
    assertThat(warehouse.sound().streams().load(stream.id())).isEqualTo(stream);
  }

  private static ColumnEdits randomEdit(ColumnEdits edits, Random random) {
    return editIn(edits, List.of(), edits.columns(), true, random);
  }

  private static ColumnEdits editIn(
      ColumnEdits edits, List<String> parent, List<Column> fields, boolean isRow, Random random) {
    // The last part of a collection is its element or value.
    Column field = fields.get(isRow ? random.nextInt(fields.size()) : fields.size() - 1);
    List<String> path = Stream.concat(parent.stream(), Stream.of(field.name())).toList();
    ColumnType type = field.type();
    if (!type.children().isEmpty() && (!isRow || random.nextBoolean())) {
      return editIn(edits, path, type.children(), type.kind() == ColumnType.Kind.ROW, random);
    }
    String freeName =
        IntStream.range(0, 99)
            .mapToObj(i -> "n" + i)
            .filter(name -> fields.stream().noneMatch(f -> f.name().equals(name)))
            .findFirst()
            .orElseThrow();
    return switch (isRow ? random.nextInt(5) : 4) {
      case 0, 1 ->
          edits.add(parent, Column.of(freeName, RandomRows.columns(random).get(0).type(), true));
      case 2 -> fields.size() > 1 ? edits.drop(path) : edits.nullable(path, true);
      case 3 -> edits.rename(path, freeName);
      default ->
          edits.retype(
              path,
              switch (type.kind()) {
                case TINYINT, SMALLINT, INT -> ColumnType.BIGINT;
                case FLOAT -> ColumnType.of(ColumnType.Kind.DOUBLE);
                case DECIMAL -> ColumnType.decimal(38, type.scale());
                case TIMESTAMP, TIMESTAMP_LTZ -> ColumnType.of(type.kind(), 6);
                default -> type;
              });
    };
  }

  private void writeRandom(StreamDescriptor stream, Random random) {
    StructVector rows = RandomRows.rows(stream.schema().columns(), 3, random);
    RowEncoder encoder = new RowEncoder(stream);
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int row = 0; row < rows.size(); row++) {
        for (int field = 0; field < rows.fieldCount(); field++) {
          encoder.row().field(field).appendFrom(rows.field(field), row);
        }
        encoder.writeRow(writer, 0, 0, List.of());
      }
      writer.flush();
    }
  }

  private void compact(StreamDescriptor stream) {
    warehouse.sound().materializer().compactAll(stream);
  }

  private List<Object> rows(StreamDescriptor stream) {
    return warehouse.rows(stream, 0, stream.schema().userTableColumns(), ScanListener.NONE);
  }
}
