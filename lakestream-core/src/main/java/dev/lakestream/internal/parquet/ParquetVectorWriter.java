package dev.lakestream.internal.parquet;

import static dev.lakestream.api.LakestreamException.Kind.UNAVAILABLE;

import dev.lakestream.api.LakestreamException;
import dev.lakestream.internal.schema.Column;
import dev.lakestream.internal.schema.StreamColumns;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.BytesVector;
import dev.lakestream.internal.vector.ListVector;
import dev.lakestream.internal.vector.LongVector;
import dev.lakestream.internal.vector.StructVector;
import dev.lakestream.internal.vector.ValueVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;

/** Streams vectors to one Parquet object. Not safe for use by several threads at once. */
public final class ParquetVectorWriter implements AutoCloseable {
  private static final long ROW_GROUP_BYTES = 16 << 20;
  private static final long LEAST_ROW_GROUP_BYTES = 1 << 20;
  private static final long MAX_BYTES_IN_MEMORY = 64 << 20;
  private static final int SLICE_ROWS = 1024;
  private static final int SLICE_BYTES = 512 << 10;

  private final String key;
  private final String uri;
  private final long rowGroupBytes;
  private final ObjectStore.Upload upload;
  private final SealedUpload output;
  private final ParquetFileWriter file;
  private final RowGroupWriter rowGroup;
  private final int offsetField;
  private final List<Long> rowGroupCuts = new ArrayList<>();
  private boolean cutIsDue;
  private long rowCount;
  private boolean writable = true;

  /** For a stream's own files. */
  public ParquetVectorWriter(ObjectStore objects, String key, List<Column> columns) {
    this(objects, key, columns, PageCompression.ZSTD);
  }

  public ParquetVectorWriter(
      ObjectStore objects, String key, List<Column> columns, PageCompression codec) {
    this(objects, key, columns, codec, ROW_GROUP_BYTES);
  }

  ParquetVectorWriter(ObjectStore objects, String key, List<Column> columns, long rowGroupBytes) {
    this(objects, key, columns, PageCompression.ZSTD, rowGroupBytes);
  }

  private ParquetVectorWriter(
      ObjectStore objects,
      String key,
      List<Column> columns,
      PageCompression codec,
      long rowGroupBytes) {
    this.key = key;
    this.uri = objects.uri(key);
    this.rowGroupBytes = rowGroupBytes;
    this.offsetField = columns.indexOf(StreamColumns.OFFSET);
    MessageType schema = ParquetSchemas.of(columns);
    ParquetProperties properties = properties();
    upload = objects.create(key);
    output = new SealedUpload(upload);
    try {
      file = new ChunkMarkingWriter(output, schema, properties);
      file.start();
      rowGroup = new RowGroupWriter(schema, properties, codec);
    } catch (IOException e) {
      upload.close();
      throw failed(e);
    } catch (RuntimeException e) {
      upload.close();
      throw e;
    }
  }

  private static ParquetProperties properties() {
    return ParquetProperties.builder()
        .withPageWriteChecksumEnabled(true)
        // Untruncated, one long value would cost its column all statistics.
        .withStatisticsTruncateLength(128)
        .build();
  }

  /**
   * Appends rows, whose offsets must ascend in a file that is read by them. The caller may change
   * the vectors afterwards.
   */
  public void write(StructVector rows) {
    startChange();
    try {
      for (int from = 0, until; from < rows.size(); from = until) {
        until = sliceEnd(rows, from);
        if (cutIsDue) {
          rowGroup.flushTo(file);
          if (offsetField >= 0) {
            rowGroupCuts.add(((LongVector) rows.field(offsetField)).get(from));
          }
        }
        rowGroup.write(rows, from, until);
        cutIsDue =
            rowGroup.estimatedSize() >= rowGroupBytes
                || rowGroup.bytesInMemory() >= MAX_BYTES_IN_MEMORY;
      }
    } catch (IOException e) {
      throw failed(e);
    }
    rowCount += rows.size();
    writable = true;
  }

  /** Pages and row groups end only between slices, so a slice is small in rows and in bytes. */
  private static int sliceEnd(StructVector rows, int from) {
    int count = Math.min(SLICE_ROWS, rows.size() - from);
    while (count > 1 && rawBytes(rows, from, from + count) > SLICE_BYTES) {
      count /= 2;
    }
    return from + count;
  }

  private static long rawBytes(ValueVector vector, int from, int until) {
    long bytes = (long) Integer.BYTES * (until - from);
    if (vector instanceof BytesVector values) {
      for (int row = from; row < until; row++) {
        bytes += values.length(row);
      }
    } else if (vector instanceof ListVector lists) {
      bytes += rawBytes(lists.elements(), lists.start(from), lists.start(until));
    } else if (vector instanceof StructVector struct) {
      for (int i = 0; i < struct.fieldCount(); i++) {
        bytes += rawBytes(struct.field(i), from, until);
      }
    }
    return bytes;
  }

  /**
   * Starts another row group with the next row, unless this one is too small to be worth a request.
   */
  public void suggestCut() {
    cutIsDue |= rowGroup.estimatedSize() >= LEAST_ROW_GROUP_BYTES;
  }

  /** The first offset of each row group but the first. */
  public List<Long> rowGroupCuts() {
    return List.copyOf(rowGroupCuts);
  }

  public long rowCount() {
    return rowCount;
  }

  /** Roughly how large the file would be if it were finished now. */
  public long sizeInBytes() {
    return output.getPos() + rowGroup.estimatedSize();
  }

  /** Writes the footer and commits the object. */
  public ParquetObject finish(Map<String, String> footerMetadata) {
    startChange();
    try {
      rowGroup.flushTo(file);
      return new ParquetObject(key, output.commit(file, footerMetadata), rowCount);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Discards the object, unless it was finished. */
  @Override
  public void close() {
    writable = false;
    rowGroup.close();
    upload.close();
  }

  /** A change that fails midway leaves the columns uneven, so nothing may follow it. */
  private void startChange() {
    if (!writable) {
      throw new IllegalStateException("The writer of " + uri + " has finished, closed or failed");
    }
    writable = false;
  }

  private LakestreamException failed(IOException cause) {
    return UNAVAILABLE.error(cause, "Cannot write %s: %s. Try again.", uri, cause);
  }

  /** Tells the output where each column chunk starts and ends. */
  private static final class ChunkMarkingWriter extends ParquetFileWriter {
    private final SealedUpload output;

    ChunkMarkingWriter(SealedUpload output, MessageType schema, ParquetProperties properties)
        throws IOException {
      super(output, schema, Mode.CREATE, ROW_GROUP_BYTES, 0, null, properties);
      this.output = output;
    }

    @Override
    public void startColumn(ColumnDescriptor column, long valueCount, CompressionCodecName codec)
        throws IOException {
      output.startChunk();
      super.startColumn(column, valueCount, codec);
    }

    @Override
    public void endColumn() throws IOException {
      super.endColumn();
      output.endChunk();
    }
  }
}
