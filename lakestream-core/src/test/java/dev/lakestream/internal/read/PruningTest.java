package dev.lakestream.internal.read;

import static dev.lakestream.internal.filter.Filter.Op.GE;
import static dev.lakestream.internal.filter.Filter.Op.LT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lakestream.internal.catalog.StreamDescriptor;
import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.read.decode.RowBatch;
import dev.lakestream.internal.read.plan.ScanPlanner;
import dev.lakestream.internal.read.scan.StreamScanner;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.write.RowEncoder;
import dev.lakestream.internal.write.WalWriter;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.WarehouseTest;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A filter never loses a matching row, and does spare reads. */
class PruningTest extends WarehouseTest {
  private static final long HOUR = 3_600_000;

  private long fetchedBytes;
  private long prunedOffsets;
  private final ScanListener meter =
      new ScanListener() {
        @Override
        public void onFetched(long bytes) {
          fetchedBytes += bytes;
        }

        @Override
        public void onPruned(long offsets) {
          prunedOffsets += offsets;
        }
      };

  /** A filter, and whether it is true of a row: null where SQL says unknown. */
  private record Condition(Filter filter, Function<List<?>, Boolean> test) {}

  @Test
  void randomFiltersKeepEveryMatchingRow() {
    int pruning = 0;
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      StreamDescriptor stream =
          warehouse.create(
              "s" + seed,
              Column.toSql(RandomRows.columns(random)),
              "partitions",
              "1",
              "table.formats",
              "none");
      for (int file = 0; file < 5; file++) {
        writeRandom(stream, random);
        if (file < 4) {
          compact(stream);
        }
      }
      List<Column> columns = new ArrayList<>(stream.schema().userTableColumns());
      columns.addAll(List.of(StreamColumns.OFFSET, StreamColumns.TIMESTAMP));
      List<Object> all = scan(whole(stream), columns);
      for (int i = 0; i < 25; i++) {
        Condition condition = condition(columns, all, random, 0);
        List<Object> given = scan(whole(stream).where(condition.filter()), columns);
        assertThat(matching(given, condition))
            .as("seed %d: %s", seed, condition.filter())
            .isEqualTo(matching(all, condition));
        pruning += given.size() < all.size() ? 1 : 0;
      }
    }
    assertThat(pruning).isGreaterThan(100);
  }

  @Test
  void anHourOfADayIsReadAloneFromTheWalAndFromOneFile() {
    StreamDescriptor stream = warehouse.create("day", "at BIGINT, noise BYTES", "partitions", "1");
    Random random = new Random(1);
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      RowEncoder encoder = new RowEncoder(stream);
      byte[] noise = new byte[12_000];
      for (int row = 0; row < 2400; row++) {
        random.nextBytes(noise);
        ((LongVector) encoder.row().field(0)).append(row * HOUR / 100);
        ((BytesVector) encoder.row().field(1)).append(noise);
        encoder.writeRow(writer, 0, row * HOUR / 100, List.of());
        if (row % 50 == 49) {
          writer.flush();
        }
      }
    }
    List<Column> columns = stream.schema().userTableColumns();
    Filter byTime = between(StreamColumns.TIMESTAMP, 5 * HOUR * 1000, 6 * HOUR * 1000);

    assertReadsOneHour(stream, byTime);
    assertThat(prunedOffsets).isEqualTo(2300);
    assertThat(ScanPlanner.cut(warehouse.storage(), List.of(whole(stream).where(byTime)), 1 << 30))
        .extracting(ScanPlanner.Piece::from, ScanPlanner.Piece::until)
        .containsExactly(tuple(500L, 600L));

    compact(stream);
    assertThat(warehouse.indexRecords(stream, 0)).hasSize(1);
    assertReadsOneHour(stream, byTime);
    assertReadsOneHour(stream, between(columns.get(0), 5 * HOUR, 6 * HOUR));
    assertThat(ScanPlanner.cut(warehouse.storage(), List.of(whole(stream)), 1))
        .extracting(ScanPlanner.Piece::from)
        .isEqualTo(LongStream.range(0, 24).map(hour -> hour * 100).boxed().toList());
  }

  @Test
  void aPartitionThatIsRuledOutCostsNothing() {
    StreamDescriptor stream = warehouse.create("s", "id INT");
    warehouse.write(stream, 0, "{\"id\":1}", "{\"id\":2}");
    LogSlice slice = whole(stream).where(Filter.compare(StreamColumns.PARTITION, GE, 1L));

    assertThat(scan(slice, List.of())).isEmpty();
    assertThat(ScanPlanner.cut(warehouse.storage(), List.of(slice), 1)).isEmpty();
    assertThat(List.of(fetchedBytes, prunedOffsets)).containsExactly(0L, 2L);
  }

  @Test
  void declaredColumnsAreNotTakenForTheFilesOwn() {
    StreamDescriptor stream = warehouse.create("s", "a INT, b INT");
    warehouse.write(stream, 0, "{\"a\":1,\"b\":9}");
    compact(stream);
    StreamSchema declared = StreamSchema.parse("b INT");
    List<Column> columns = declared.userTableColumns();

    try (StreamScanner<RowBatch> scanner =
        StreamScanner.ofDeclaredRows(
            warehouse.storage(), declared, columns, TrimPolicy.FAIL, meter)) {
      scanner.add("", whole(stream).where(Filter.compare(columns.get(0), GE, 9L)));
      assertThat(Scans.rows(scanner)).containsExactly(List.of(9L));
    }
  }

  @Test
  void nestedFieldsAreTheSameFromTheWalAndFromParquet() {
    StreamDescriptor stream =
        warehouse.create(
            "s",
            "r ROW<a INT, b INT, c INT>, l ARRAY<ROW<a INT, b INT>>, m MAP<INT, ROW<a INT, b INT>>");
    warehouse.write(
        stream,
        0,
        "{\"r\":{\"a\":1,\"b\":2,\"c\":3},\"l\":[{\"a\":4,\"b\":5},null],\"m\":{\"6\":{\"a\":7,\"b\":8}}}",
        "{}");
    List<Column> columns =
        stream.schema().userTableColumns().stream().map(PruningTest::withoutA).toList();
    List<Object> expected =
        List.of(
            List.of(
                List.of(2L, 3L),
                Arrays.asList(List.of(5L), null),
                List.of(List.of(6L, List.of(8L)))),
            Arrays.asList(null, null, null));

    assertThat(scan(whole(stream), columns)).isEqualTo(expected);
    compact(stream);
    assertThat(scan(whole(stream), columns)).isEqualTo(expected);
  }

  private static Column withoutA(Column column) {
    return column.withType(
        column
            .type()
            .withChildren(
                column.type().children().stream()
                    .filter(child -> !child.name().equals("a"))
                    .map(PruningTest::withoutA)
                    .toList()));
  }

  private void assertReadsOneHour(StreamDescriptor stream, Filter filter) {
    List<Column> columns = stream.schema().userTableColumns();
    fetchedBytes = 0;
    assertThat(scan(whole(stream), columns)).hasSize(2400);
    long wholeDay = fetchedBytes;
    fetchedBytes = 0;
    assertThat(scan(whole(stream).where(filter), columns)).hasSize(100);
    assertThat(fetchedBytes).isBetween(wholeDay / 30, wholeDay / 10);
  }

  private static Filter between(Column column, long from, long until) {
    return Filter.and(Filter.compare(column, GE, from), Filter.compare(column, LT, until));
  }

  private static List<Object> matching(List<Object> rows, Condition condition) {
    return rows.stream()
        .filter(row -> Boolean.TRUE.equals(condition.test().apply((List<?>) row)))
        .toList();
  }

  private static Condition condition(
      List<Column> columns, List<Object> rows, Random random, int depth) {
    int choice = depth < 3 ? random.nextInt(8) : -1;
    if (choice == 0) {
      return not(condition(columns, rows, random, depth + 1));
    } else if (choice == 1 || choice == 2) {
      Condition left = condition(columns, rows, random, depth + 1);
      Condition right = condition(columns, rows, random, depth + 1);
      return choice == 1 ? and(left, right) : not(and(not(left), not(right)));
    } else if (choice == 3 && depth > 0) {
      return new Condition(Filter.ALL, condition(columns, rows, random, 3).test());
    }
    return leaf(columns, row -> row, (List<?>) rows.get(random.nextInt(rows.size())), random);
  }

  private static Condition not(Condition inner) {
    return new Condition(
        inner.filter().negate(), inner.test().andThen(truth -> truth == null ? null : !truth));
  }

  private static Condition and(Condition left, Condition right) {
    return new Condition(
        Filter.and(left.filter(), right.filter()),
        row -> {
          List<Boolean> both = Arrays.asList(left.test().apply(row), right.test().apply(row));
          return both.contains(false) ? Boolean.FALSE : both.contains(null) ? null : Boolean.TRUE;
        });
  }

  private static Condition leaf(
      List<Column> fields, Function<List<?>, Object> parent, List<?> sample, Random random) {
    int place = random.nextInt(fields.size());
    Column column = fields.get(place);
    Function<List<?>, Object> value =
        parent.andThen(row -> row == null ? null : ((List<?>) row).get(place));
    if (column.type().kind() == ColumnType.Kind.ROW && random.nextInt(4) > 0) {
      return leaf(column.type().children(), value, sample, random);
    }
    Object sampled = value.apply(sample);
    if (sampled == null || sampled instanceof List) {
      return new Condition(Filter.isNull(column), value.andThen(Objects::isNull));
    }
    Object literal = literal(column.type(), sampled);
    if (literal instanceof byte[] bytes && random.nextInt(3) == 0) {
      byte[] prefix = Arrays.copyOf(bytes, bytes.length / 2);
      return new Condition(
          Filter.startsWith(column, prefix),
          value.andThen(
              own ->
                  own == null
                      ? null
                      : ((String) own).startsWith(HexFormat.of().formatHex(prefix))));
    }
    Filter.Op op = List.of(Filter.Op.values()).get(random.nextInt(Filter.Op.values().length));
    return new Condition(
        Filter.compare(column, op, literal),
        value.andThen(own -> own == null ? null : holds(op, literal(column.type(), own), literal)));
  }

  private static Object literal(ColumnType type, Object value) {
    Object held = value instanceof String hex ? HexFormat.of().parseHex(hex) : value;
    if (type.kind() != ColumnType.Kind.DECIMAL) {
      return held;
    }
    return held instanceof byte[] wide
        ? new BigDecimal(new BigInteger(wide), type.scale())
        : BigDecimal.valueOf((Long) held, type.scale());
  }

  @SuppressWarnings("unchecked")
  private static boolean holds(Filter.Op op, Object left, Object right) {
    int order =
        left instanceof byte[] bytes
            ? Arrays.compareUnsigned(bytes, (byte[]) right)
            : left instanceof Double real
                ? Double.compare(real + 0.0, (Double) right + 0.0)
                : ((Comparable<Object>) left).compareTo(right);
    return switch (op) {
      case EQ -> order == 0;
      case NE -> order != 0;
      case LT -> order < 0;
      case LE -> order <= 0;
      case GT -> order > 0;
      case GE -> order >= 0;
    };
  }

  private void writeRandom(StreamDescriptor stream, Random random) {
    StructVector rows = RandomRows.rows(stream.schema().columns(), 1 + random.nextInt(4), random);
    RowEncoder encoder = new RowEncoder(stream);
    try (WalWriter writer = WalWriter.direct(warehouse.storage(), stream, Duration.ofHours(1))) {
      for (int row = 0; row < rows.size(); row++) {
        for (int field = 0; field < rows.fieldCount(); field++) {
          encoder.row().field(field).appendFrom(rows.field(field), row);
        }
        encoder.writeRow(writer, 0, random.nextInt(10), List.of());
      }
      writer.flush();
    }
  }

  private void compact(StreamDescriptor stream) {
    warehouse.sound().materializer().compactAll(stream);
  }

  private LogSlice whole(StreamDescriptor stream) {
    return new LogSlice(stream, 0, 0, warehouse.index(stream, 0).fetchEndOffset());
  }

  private List<Object> scan(LogSlice slice, List<Column> columns) {
    try (StreamScanner<RowBatch> scanner =
        StreamScanner.ofRows(warehouse.storage(), columns, TrimPolicy.FAIL, meter)) {
      scanner.add("", slice);
      return Scans.rows(scanner);
    }
  }
}
