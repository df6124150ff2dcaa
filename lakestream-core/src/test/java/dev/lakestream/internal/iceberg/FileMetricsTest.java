package dev.lakestream.internal.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.parquet.ParquetVectorWriter;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.schema.StreamSchema;
import dev.lakestream.testing.RandomRows;
import dev.lakestream.testing.WarehouseTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.junit.jupiter.api.Test;

class FileMetricsTest extends WarehouseTest {
  @Test
  void areThoseThatIcebergItselfTakesFromTheFooter() {
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      List<Column> columns =
          new ArrayList<>(StreamSchema.create(RandomRows.columns(random)).columns());
      columns.add(StreamColumns.OFFSET);
      ParquetObject file;
      try (ParquetVectorWriter writer =
          new ParquetVectorWriter(warehouse.storage().objects(), "file" + seed, columns)) {
        writer.write(RandomRows.rows(columns, 1 + random.nextInt(9), random));
        file = writer.finish(Map.of());
      }
      ParquetMetadata footer = ParquetFooters.read(warehouse.storage().objects(), file);

      Metrics ours = FileMetrics.of(footer);
      Metrics theirs =
          ParquetUtil.footerMetrics(footer, Stream.empty(), MetricsConfig.getDefault());

      for (Function<Metrics, Object> part :
          List.<Function<Metrics, Object>>of(
              Metrics::recordCount,
              Metrics::columnSizes,
              Metrics::nullValueCounts,
              Metrics::lowerBounds,
              Metrics::upperBounds)) {
        assertThat(part.apply(ours)).as("seed %d", seed).isEqualTo(part.apply(theirs));
      }
    }
  }
}
