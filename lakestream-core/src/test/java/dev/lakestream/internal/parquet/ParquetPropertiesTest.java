package dev.lakestream.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.ColumnType;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.util.ByteBuffers;

/** Random rows of random nested columns, read back by us and by Iceberg. */
@PropertyDefaults(tries = 40, shrinking = ShrinkingMode.OFF)
class ParquetPropertiesTest {
  private Path root;
  private Fixture store;

  @BeforeProperty
  void open() throws IOException {
    root = Files.createTempDirectory("parquet");
    store = new Fixture(root);
  }

  @AfterProperty
  void clean() {
    org.assertj.core.util.Files.delete(root.toFile());
  }

  @Property(seed = "1")
  void anyRangeComesBackAsWritten(@ForAll long seed) {
    Random random = new Random(seed);
    List<Column> columns = Fixture.randomColumns(random);
    StructVector rows = Fixture.rows(columns, random.nextInt(200), random);
    ParquetObject file = store.writeGroups(columns, rows, 20 + random.nextInt(100));
    int from = random.nextInt(3 * rows.size() + 1);
    int until = from + random.nextInt(300);

    List<StructVector> batches = store.batches(file, columns, from, until);

    List<Object> all = Vectors.toJava(rows);
    assertThat(store.read(file, columns)).isEqualTo(all);
    assertThat(Fixture.toJava(batches))
        .isEqualTo(all.subList((from + 2) / 3, Math.min(all.size(), (until + 2) / 3)));
    assertThat(batches).allMatch(batch -> batch.size() > 0);
  }

  @Property(seed = "2", tries = 100)
  void fieldsMatchByIdAtEveryDepth(@ForAll long seed) {
    Random random = new Random(seed);
    List<Column> columns = Fixture.randomColumns(random);
    StructVector rows = Fixture.rows(columns, 40, random);
    ParquetObject file = store.writeGroups(columns, rows, 25);
    ColumnType stored = ColumnType.row(columns);
    ColumnType wanted = projection(stored, random);

    assertThat(Fixture.toJava(store.batches(file, wanted.children(), 15, 105)))
        .isEqualTo(
            Vectors.toJava(rows).subList(5, 35).stream()
                .map(row -> project(row, stored, wanted))
                .toList());
  }

  /** Drops, adds, renames and shuffles the fields of every row type. */
  private static ColumnType projection(ColumnType type, Random random) {
    List<Column> children = new ArrayList<>();
    for (Column child : type.children()) {
      children.add(new Column(child.id(), "renamed", projection(child.type(), random), true, null));
    }
    if (type.kind() == ColumnType.Kind.ROW) {
      children.add(new Column(9000, type.children().get(0).name(), type, true, null));
      children.removeIf(child -> random.nextInt(3) == 0);
      Collections.shuffle(children, random);
    }
    return type.withChildren(children);
  }

  private static Object project(Object value, ColumnType stored, ColumnType wanted) {
    if (!(value instanceof List<?> parts)) {
      return value;
    }
    return switch (stored.kind()) {
      case ARRAY ->
          parts.stream()
              .map(
                  e -> project(e, stored.children().get(0).type(), wanted.children().get(0).type()))
              .toList();
      case MAP ->
          parts.stream().map(entry -> projectFields((List<?>) entry, stored, wanted)).toList();
      default -> projectFields(parts, stored, wanted);
    };
  }

  private static List<Object> projectFields(List<?> fields, ColumnType stored, ColumnType wanted) {
    List<Integer> ids = stored.children().stream().map(Column::id).toList();
    List<Object> projected = new ArrayList<>();
    for (Column field : wanted.children()) {
      int i = ids.indexOf(field.id());
      projected.add(
          i < 0 ? null : project(fields.get(i), stored.children().get(i).type(), field.type()));
    }
    return projected;
  }

  @Property(seed = "3")
  void icebergReadsTheSameValues(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Column> columns = Fixture.randomColumns(random);
    StructVector rows = Fixture.rows(columns, 100, random);
    store.writeGroups(columns, rows, 60);

    assertThat(readWithIceberg(store, columns)).isEqualTo(Vectors.toJava(rows));
  }

  static List<Object> readWithIceberg(Fixture store, List<Column> columns) throws IOException {
    Schema schema = IcebergSchemas.of(columns);
    List<Object> read = new ArrayList<>();
    try (CloseableIterable<Record> records =
        Parquet.read(org.apache.iceberg.Files.localInput(store.path().toFile()))
            .project(schema)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type))
            .build()) {
      records.forEach(row -> read.add(fromIceberg(row)));
    }
    return read;
  }

  @Property(seed = "4")
  void theSchemaIsIcebergsButForMangledNames(@ForAll long seed) {
    List<Column> columns = Fixture.randomColumns(new Random(seed));
    List<Column> plain = plainlyNamed(ColumnType.row(columns)).children();

    assertThat(ParquetSchemas.of(plain).toString())
        .isEqualTo(ParquetSchemaUtil.convert(IcebergSchemas.of(plain), "table").toString());
    assertThat(ParquetSchemaUtil.convert(ParquetSchemas.of(columns)).asStruct())
        .isEqualTo(IcebergSchemas.of(columns).asStruct());
  }

  private static ColumnType plainlyNamed(ColumnType type) {
    boolean row = type.kind() == ColumnType.Kind.ROW;
    return type.withChildren(
        type.children().stream()
            .map(
                c ->
                    new Column(
                        c.id(),
                        row ? "c" + c.id() : c.name(),
                        plainlyNamed(c.type()),
                        c.nullable(),
                        null))
            .toList());
  }

  /** The form that {@link Vectors#toJava} gives. */
  private static Object fromIceberg(Object value) {
    if (value instanceof Record row) {
      return IntStream.range(0, row.size())
          .mapToObj(i -> fromIceberg(row.get(i), row.struct().fields().get(i).type()))
          .toList();
    } else if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (value instanceof Integer number) {
      return number.longValue();
    } else if (value instanceof Float number) {
      return number.doubleValue();
    } else if (value instanceof String text) {
      return HexFormat.of().formatHex(text.getBytes(UTF_8));
    } else if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    } else if (value instanceof LocalDate date) {
      return date.toEpochDay();
    } else if (value instanceof LocalDateTime time) {
      return fromIceberg(time.atOffset(ZoneOffset.UTC));
    } else if (value instanceof OffsetDateTime time) {
      return time.toEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }
    return value;
  }

  private static Object fromIceberg(Object value, org.apache.iceberg.types.Type type) {
    if (value instanceof List<?> list) {
      return list.stream().map(e -> fromIceberg(e, type.asListType().elementType())).toList();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(
              e ->
                  Arrays.asList(
                      fromIceberg(e.getKey(), type.asMapType().keyType()),
                      fromIceberg(e.getValue(), type.asMapType().valueType())))
          .toList();
    } else if (value instanceof BigDecimal decimal) {
      return ((org.apache.iceberg.types.Types.DecimalType) type).precision() <= 18
          ? (Object) decimal.unscaledValue().longValueExact()
          : HexFormat.of().formatHex(decimal.unscaledValue().toByteArray());
    }
    return fromIceberg(value);
  }
}
