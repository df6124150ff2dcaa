package dev.lakestream.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.IcebergSchemas;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.DoubleVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetFootersTest {
  private Fixture store;

  @BeforeEach
  void open(@TempDir Path root) {
    store = new Fixture(root);
  }

  @Test
  void oneRequestGivesTheMetadata() {
    List<Column> columns = Fixture.columns("n BIGINT, s STRING");
    ParquetObject file =
        store.write(columns, Fixture.rows(columns, 30_000, new Random(1)), 1 << 20);

    assertThat(ParquetFooters.metadata(store, file)).isEqualTo(Map.of("origin", "test"));
    assertThat(store.requests).singleElement().matches(request -> request.start() > 0);
    assertThat(store.findSize(file.key())).hasValue(file.size());
  }

  @Test
  void aLongFooterTakesASecondRequest() {
    Map<String, String> metadata = Map.of("long", "x".repeat(200_000));
    ParquetObject file;
    try (var writer = new ParquetVectorWriter(store, Fixture.KEY, Fixture.columns("n INT"))) {
      file = writer.finish(metadata);
    }

    assertThat(ParquetFooters.metadata(store, file)).isEqualTo(metadata);
    assertThat(store.requests).hasSize(2);
  }

  @Test
  void icebergGetsBoundsAcrossRowGroups() {
    List<Column> columns = Fixture.columns("`a b` STRING, wide DECIMAL(30,2), d DOUBLE");
    BytesVector text = new BytesVector(3);
    BytesVector wide = new BytesVector(3);
    Stream.of("m", "z".repeat(10_000), "b").forEach(value -> text.append(value.getBytes(UTF_8)));
    LongStream.of(500, -129, 7)
        .forEach(value -> wide.append(BigInteger.valueOf(value).toByteArray()));

    Metrics metrics = metrics(columns, text, wide, doubles(2.5, null, -1.0));

    assertThat(metrics.recordCount()).isEqualTo(3);
    assertThat(bounds(metrics, columns.get(0))).containsExactly("0", "6");
    assertThat(bounds(metrics, columns.get(1))).containsExactly("b", "z".repeat(15) + "{");
    assertThat(bounds(metrics, columns.get(2))).containsExactly("-1.29", "5.00");
    assertThat(bounds(metrics, columns.get(3))).containsExactly("-1.0", "2.5");
    assertThat(metrics.nullValueCounts()).containsEntry(columns.get(3).id(), 1L);
  }

  @Test
  void aNanInOneRowGroupLeavesTheColumnUnbounded() {
    List<Column> columns = Fixture.columns("f FLOAT, d DOUBLE");
    StructVector rows =
        Fixture.withOffsets(
            doubles(1.0, 2.0, 100.0, Double.NaN), doubles(Double.NaN, -5.0, 1.0, 2.0));

    Metrics metrics = metrics(store.writeGroups(columns, rows, 2));

    assertThat(metrics.lowerBounds()).containsOnlyKeys(StreamColumns.OFFSET.id());
    assertThat(metrics.upperBounds()).containsOnlyKeys(StreamColumns.OFFSET.id());
  }

  private Metrics metrics(List<Column> columns, ValueVector... values) {
    return metrics(store.writeGroups(columns, Fixture.withOffsets(values), 1));
  }

  private Metrics metrics(ParquetObject file) {
    return ParquetUtil.footerMetrics(
        ParquetFooters.read(store, file), Stream.empty(), MetricsConfig.getDefault());
  }

  private static Stream<String> bounds(Metrics metrics, Column column) {
    var type = IcebergSchemas.of(List.of(column)).findType(column.id());
    return Stream.of(metrics.lowerBounds(), metrics.upperBounds())
        .map(
            bounds -> Conversions.<Object>fromByteBuffer(type, bounds.get(column.id())).toString());
  }

  private static DoubleVector doubles(Double... values) {
    DoubleVector vector = new DoubleVector(values.length);
    for (Double value : values) {
      if (value == null) {
        vector.appendNull();
      } else {
        vector.append(value);
      }
    }
    return vector;
  }
}
