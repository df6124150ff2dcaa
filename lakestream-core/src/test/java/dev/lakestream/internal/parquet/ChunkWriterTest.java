package dev.lakestream.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import dev.lakestream.testing.Vectors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.ColumnIndexBuilder;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Our pages, as Parquet's own reader and statistics see them. */
class ChunkWriterTest {
  private Fixture store;

  @BeforeEach
  void open(@TempDir Path root) {
    store = new Fixture(root);
  }

  @Test
  void randomRowsWithAndWithoutRepeats() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 60; i++) {
      List<Column> columns = Fixture.randomColumns(random);
      StructVector pool = Fixture.rows(columns, 1 + random.nextInt(1 << random.nextInt(8)), random);
      int[] picks = random.ints(i % 20 == 0 ? 25_000 : 100, 0, pool.size()).toArray();
      StructVector picked = (StructVector) pool.select(picks);
      check(
          columns,
          Fixture.withOffsets(
              IntStream.range(1, columns.size())
                  .mapToObj(picked::field)
                  .toArray(ValueVector[]::new)));
    }
  }

  @Test
  void aDictionaryIsKeptOnlyWhileItPays() throws IOException {
    BytesVector few = new BytesVector(0);
    BytesVector outgrown = new BytesVector(0);
    LongVector distinct = new LongVector(0);
    LongVector thenNull = new LongVector(0);
    LongVector firstNull = new LongVector(0);
    for (int row = 0; row < 65_000; row++) {
      few.append(("same prefix " + row / 5000 * 7 % 13).getBytes(UTF_8));
      outgrown.append(("x".repeat(30) + (row < 21_000 ? row % 3 : row)).getBytes(UTF_8));
      distinct.append(row * 1000L);
      (row < 21_000 ? thenNull : firstNull).append(7);
      (row < 21_000 ? firstNull : thenNull).appendNull();
    }
    List<ColumnChunkMetaData> chunks =
        check(
            Fixture.columns("a STRING, b STRING, c BIGINT, d INT, e INT"),
            Fixture.withOffsets(few, outgrown, distinct, thenNull, firstNull));
    List<EncodingStats> pages =
        chunks.stream().skip(1).map(ColumnChunkMetaData::getEncodingStats).toList();
    assertThat(pages)
        .extracting(EncodingStats::hasDictionaryEncodedPages)
        .containsExactly(true, true, false, true, false);
    assertThat(pages)
        .extracting(EncodingStats::hasNonDictionaryEncodedPages)
        .containsExactly(false, true, true, false, true);
  }

  /** Writes one row group, and returns its chunks. */
  private List<ColumnChunkMetaData> check(List<Column> columns, StructVector rows)
      throws IOException {
    store.write(columns, rows, Long.MAX_VALUE);
    assertThat(ParquetPropertiesTest.readWithIceberg(store, columns))
        .isEqualTo(Vectors.toJava(rows));
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new PageCodecs())
            .build();
    try (var file = ParquetFileReader.open(new LocalInputFile(store.path()), options)) {
      BlockMetaData group = file.getRowGroups().get(0);
      PageReadStore pages = file.readRowGroup(0);
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        ColumnDescriptor column =
            file.getFileMetaData().getSchema().getColumnDescription(chunk.getPath().toArray());
        ColumnReader values =
            new ColumnReaderImpl(
                column, pages.getPageReader(column), new PrimitiveConverter() {}, null);
        OffsetIndex offsets = file.readOffsetIndex(chunk);
        ColumnIndexBuilder index = ColumnIndexBuilder.getBuilder(column.getPrimitiveType(), 64);
        Statistics<?> total = Statistics.createStats(column.getPrimitiveType());
        for (int page = 0; page < offsets.getPageCount(); page++) {
          long count =
              offsets.getLastRowIndex(page, rows.size()) + 1 - offsets.getFirstRowIndex(page);
          Statistics<?> statistics = statistics(values, count);
          index.add(statistics);
          total.mergeStatistics(statistics);
        }
        assertThat(bounds(file.readColumnIndex(chunk))).isEqualTo(bounds(index.build()));
        assertThat(chunk.getStatistics().getNumNulls()).isEqualTo(total.getNumNulls());
      }
      return group.getColumns();
    }
  }

  /** A column that has a NaN has no index. */
  private static List<Object> bounds(ColumnIndex index) {
    return index == null
        ? List.of()
        : List.of(index.getNullCounts(), index.getMinValues(), index.getMaxValues());
  }

  private static Statistics<?> statistics(ColumnReader values, long rows) {
    ColumnDescriptor column = values.getDescriptor();
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    for (long done = 0; done < rows; done += values.getCurrentRepetitionLevel() == 0 ? 1 : 0) {
      if (values.getCurrentDefinitionLevel() < column.getMaxDefinitionLevel()) {
        statistics.incrementNumNulls();
      } else {
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN -> statistics.updateStats(values.getBoolean());
          case INT32 -> statistics.updateStats(values.getInteger());
          case INT64 -> statistics.updateStats(values.getLong());
          case FLOAT -> statistics.updateStats(values.getFloat());
          case DOUBLE -> statistics.updateStats(values.getDouble());
          default -> statistics.updateStats(values.getBinary());
        }
      }
      values.consume();
    }
    return statistics;
  }
}
