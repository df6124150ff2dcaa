package dev.lakestream.internal.parquet;

import dev.lakestream.internal.filter.Filter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.internal.store.local.LocalObjectStore;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.ForwardingObjectStore;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A store in a folder that notes its ranged reads, and shorthands for files in it. */
final class Fixture extends ForwardingObjectStore {
  static final String KEY = "data/file.parquet";

  record Request(long start, int length) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();
  private final Path root;

  Fixture(Path root) {
    super(new LocalObjectStore(root));
    this.root = root;
  }

  @Override
  public byte[] get(String key, long position, int length) {
    requests.add(new Request(position, length));
    return super.get(key, position, length);
  }

  Path path() {
    return root.resolve(KEY);
  }

  static List<Column> columns(String sql) {
    return withOffset(StreamSchema.parse(sql).columns());
  }

  static List<Column> randomColumns(Random random) {
    return withOffset(StreamSchema.create(RandomRows.columns(random)).columns());
  }

  private static List<Column> withOffset(List<Column> columns) {
    return Stream.concat(Stream.of(StreamColumns.OFFSET), columns.stream()).toList();
  }

  /** Random rows whose first column has the offsets 0, 3, 6 and so on. */
  static StructVector rows(List<Column> columns, int count, Random random) {
    StructVector values = RandomRows.rows(columns, count, random);
    return withOffsets(
        IntStream.range(1, columns.size()).mapToObj(values::field).toArray(ValueVector[]::new));
  }

  static StructVector withOffsets(ValueVector... values) {
    LongVector offsets = new LongVector(0);
    LongStream.range(0, values[0].size()).forEach(row -> offsets.append(3 * row));
    return StructVector.wrap(
        Stream.concat(Stream.of(offsets), Stream.of(values)).toList(), offsets.size());
  }

  ParquetObject write(List<Column> columns, StructVector rows, long rowGroupBytes) {
    try (ParquetVectorWriter writer = new ParquetVectorWriter(this, KEY, columns, rowGroupBytes)) {
      writer.write(rows);
      return writer.finish(Map.of("origin", "test"));
    }
  }

  /** Writes a row group for every {@code groupRows} rows. */
  ParquetObject writeGroups(List<Column> columns, StructVector rows, int groupRows) {
    try (ParquetVectorWriter writer = new ParquetVectorWriter(this, KEY, columns, 1)) {
      StructVector group = StructVector.of(columns, groupRows);
      for (int row = 0; row < rows.size(); row++) {
        group.appendFrom(rows, row);
        if (group.size() == groupRows || row == rows.size() - 1) {
          writer.write(group);
          group.truncate(0);
        }
      }
      return writer.finish(Map.of());
    }
  }

  List<StructVector> batches(ParquetObject file, List<Column> wanted, long from, long until) {
    List<StructVector> batches = new ArrayList<>();
    try (var reader =
        new ParquetVectorReader(this, Runnable::run, file, wanted, from, until, Filter.ALL)) {
      for (StructVector batch = reader.next(); batch != null; batch = reader.next()) {
        batches.add(batch);
      }
    }
    return batches;
  }

  List<Object> read(ParquetObject file, List<Column> wanted) {
    return toJava(batches(file, wanted, 0, Long.MAX_VALUE));
  }

  static List<Object> toJava(List<StructVector> batches) {
    return batches.stream().flatMap(batch -> Vectors.toJava(batch).stream()).toList();
  }
}
