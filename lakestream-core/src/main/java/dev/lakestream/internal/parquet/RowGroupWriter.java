package dev.lakestream.internal.parquet;

import dev.lakestream.internal.vector.StructVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;

/** Encodes and compresses one row group at a time in memory, and estimates its final size. */
final class RowGroupWriter {
  private final MessageType schema;
  private final PageCodecs.Compressor compressor;
  private final ParquetProperties properties;
  private final List<ChunkWriter> chunks = new ArrayList<>();
  private ColumnChunkPageWriteStore pages;
  private FieldWriter[] fields;
  private long rowCount;
  private long compressedInEarlierGroups;
  private long rawBytesOfClosedPages;

  RowGroupWriter(MessageType schema, ParquetProperties properties, PageCompression codec) {
    this.compressor = new PageCodecs.Compressor(codec);
    this.schema = schema;
    this.properties = properties;
    start();
  }

  private void start() {
    pages =
        new ColumnChunkPageWriteStore(
            compressor,
            schema,
            properties.getAllocator(),
            properties.getColumnIndexTruncateLength(),
            properties.getPageWriteChecksumEnabled());
    chunks.clear();
    fields = FieldWriter.fieldsOf(schema, this::startChunk);
    rowCount = 0;
    compressedInEarlierGroups = compressor.compressedBytes();
  }

  private ChunkWriter startChunk(ColumnDescriptor column) {
    ChunkWriter chunk = new ChunkWriter(column, pages.getPageWriter(column), compressor);
    chunks.add(chunk);
    return chunk;
  }

  /** Writes the rows in [from, until) a column at a time. No page ends among them. */
  void write(StructVector rows, int from, int until) throws IOException {
    for (int i = 0; i < fields.length; i++) {
      fields[i].writeRows(rows.field(i), from, until);
    }
    long open = rawBytesOfOpenPages();
    for (ChunkWriter chunk : chunks) {
      chunk.closePageIfFull();
    }
    rawBytesOfClosedPages += open - rawBytesOfOpenPages();
    rowCount += until - from;
  }

  long bytesInMemory() {
    return chunks.stream().mapToLong(ChunkWriter::bytesInMemory).sum();
  }

  /** Takes open pages to shrink as the closed ones did, or to a third until some are closed. */
  long estimatedSize() {
    double ratio = (compressor.compressedBytes() + 10_000.0) / (rawBytesOfClosedPages + 30_000.0);
    return compressedBytes() + (long) (ratio * rawBytesOfOpenPages());
  }

  private long compressedBytes() {
    return compressor.compressedBytes() - compressedInEarlierGroups;
  }

  private long rawBytesOfOpenPages() {
    return chunks.stream().mapToLong(ChunkWriter::rawBytesOfOpenPage).sum();
  }

  /** Writes the row group, unless it is empty, and starts the next. */
  void flushTo(ParquetFileWriter file) throws IOException {
    if (rowCount == 0) {
      return;
    }
    rawBytesOfClosedPages += rawBytesOfOpenPages();
    file.startBlock(rowCount);
    for (ChunkWriter chunk : chunks) {
      chunk.finish();
    }
    pages.flushToFileWriter(file);
    file.endBlock();
    start();
  }

  void close() {
    compressor.release();
  }
}
