package dev.lakestream.internal.parquet;

import dev.lakestream.internal.schema.StreamColumns;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the pages of one column chunk, as Parquet's own column writer would. That one makes a
 * dozen calls for each value; here values are only copied, and the rest is done a page at a time.
 */
final class ChunkWriter {
  private static final int PAGE_ROWS = 20_000;
  private static final int PAGE_BYTES = 1 << 20;

  private final ColumnDescriptor column;
  private final PageWriter pages;
  private final PageCodecs.Compressor compressor;
  private final RunsWriter repetitions;
  private final RunsWriter definitions;
  private final PlainValues values;
  private @Nullable ChunkDictionary dictionary;
  private int entries;
  private int rows;

  /** {@code compressor} is the one that {@code pages} uses. */
  ChunkWriter(ColumnDescriptor column, PageWriter pages, PageCodecs.Compressor compressor) {
    PrimitiveType type = column.getPrimitiveType();
    this.column = column;
    this.pages = pages;
    this.compressor = compressor;
    this.repetitions = new RunsWriter(column.getMaxRepetitionLevel());
    this.definitions = new RunsWriter(column.getMaxDefinitionLevel());
    this.values = new PlainValues(type);
    boolean plain =
        type.getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN
            || type.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
            || column.getPath()[0].equals(StreamColumns.OFFSET.name());
    this.dictionary = plain ? null : new ChunkDictionary(type);
  }

  /** Takes one value for each entry that is fully defined. */
  PlainValues values() {
    return values;
  }

  void addEntries(int repetition, int definition, int count) {
    repetitions.add(repetition, count);
    definitions.add(definition, count);
    entries += count;
    rows += repetition == 0 ? count : 0;
  }

  long rawBytesOfOpenPage() {
    return repetitions.sizeInBytes() + definitions.sizeInBytes() + values.sizeInBytes();
  }

  long bytesInMemory() {
    long ofDictionary = dictionary == null ? 0 : dictionary.bytesInMemory();
    return rawBytesOfOpenPage() + pages.getMemSize() + ofDictionary;
  }

  /** To be called only between rows. */
  void closePageIfFull() throws IOException {
    if (rows >= PAGE_ROWS || rawBytesOfOpenPage() >= PAGE_BYTES) {
      closePage();
    }
  }

  void finish() throws IOException {
    if (entries > 0) {
      closePage();
    }
    endDictionary();
  }

  private void closePage() throws IOException {
    ChunkDictionary.Ids ids = dictionary == null ? null : dictionary.encode(values);
    if (ids == null) {
      endDictionary();
    }
    Statistics<?> statistics = ids == null ? values.statistics() : ids.statistics();
    statistics.incrementNumNulls(entries - values.count());
    compressor.expectLongs(ids == null && holdsLongs());
    pages.writePage(
        BytesInput.concat(
            take(repetitions), take(definitions), ids == null ? values.encoded() : ids.bytes()),
        entries,
        rows,
        statistics,
        SizeStatistics.noopBuilder(
                column.getPrimitiveType(),
                column.getMaxRepetitionLevel(),
                column.getMaxDefinitionLevel())
            .build(),
        GeospatialStatistics.noopBuilder().build(),
        Encoding.RLE,
        Encoding.RLE,
        ids == null ? Encoding.PLAIN : ChunkDictionary.ENCODING);
    values.clear();
    entries = 0;
    rows = 0;
  }

  private boolean holdsLongs() {
    return column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT64;
  }

  /** Levels that can only be zero are left out. */
  private static BytesInput take(RunsWriter levels) throws IOException {
    BytesInput runs = levels.take();
    return levels.bitWidth() == 0
        ? BytesInput.empty()
        : BytesInput.concat(BytesInput.fromInt(Math.toIntExact(runs.size())), runs);
  }

  private void endDictionary() throws IOException {
    DictionaryPage page = dictionary == null ? null : dictionary.toPage();
    if (page != null) {
      compressor.expectLongs(holdsLongs());
      pages.writeDictionaryPage(page);
    }
    dictionary = null;
  }
}
