package dev.lakestream.internal.parquet;

import dev.lakestream.internal.store.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** The end of a Parquet file: its checked footer, and whatever else the same request brought. */
final class FileTail {
  /** The footer's length and the magic number. */
  static final int TRAILER_BYTES = 8;

  private static final int MAGIC = 0x31524150; // "PAR1"

  private final ObjectStore objects;
  private final ParquetObject file;
  private final ParquetReadOptions options =
      ParquetReadOptions.builder(new PlainParquetConfiguration())
          .withCodecFactory(new PageCodecs())
          .withUseHadoopVectoredIo(false)
          .build();
  private final ParquetMetadata footer;
  private final Map<Long, Integer> checksumsByChunkStart = new HashMap<>();
  private ByteBuffer fetched = ByteBuffer.allocate(0);

  FileTail(ObjectStore objects, ParquetObject file) throws IOException {
    this.objects = objects;
    this.file = file;
    long footerEnd = file.size() - TRAILER_BYTES;
    // A footer grows with the number of row groups.
    fetchFrom(Math.max(0, file.size() - (64 << 10) - file.size() / 4096));
    Damage.require(intAt(footerEnd + 4) == MAGIC, "it does not end with Parquet's magic number");
    int footerLength = intAt(footerEnd);
    long footerStart = footerEnd - footerLength;
    Damage.require(footerLength > 0 && footerStart > 0, "its footer's length is impossible");

    // Room for the seal too, which is far smaller than the footer.
    if (footerStart < fetchedStart()) {
      fetchFrom(Math.max(0, footerStart - footerLength / 8));
    }
    Seal.checkVersion(intAt(footerStart - 4), objects.uri(file.key()));
    boolean sealed = intAt(footerStart - 4) == Seal.MAGIC;
    ByteBuffer bytes = bytes(footerStart, footerLength);
    Damage.require(
        !sealed || intAt(footerStart - 8) == Seal.checksum(bytes), "its footer fails its checksum");
    ThriftSizes.check(bytes);
    footer =
        new ParquetMetadataConverter(options)
            .readParquetMetadata(
                ByteBufferInputStream.wrap(bytes), ParquetMetadataConverter.NO_FILTER);
    long rows = footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    Damage.require(rows == file.rowCount(), "it has " + rows + " rows, not " + file.rowCount());
    if (sealed) {
      readChunkChecksums(footerStart - Seal.FIXED_BYTES);
    }
  }

  private void readChunkChecksums(long end) {
    List<ColumnChunkMetaData> chunks =
        footer.getBlocks().stream().flatMap(block -> block.getColumns().stream()).toList();
    Damage.require(intAt(end) == chunks.size(), "it has the wrong number of checksums");
    long position = end - (long) Integer.BYTES * chunks.size();
    for (ColumnChunkMetaData chunk : chunks) {
      checksumsByChunkStart.put(chunk.getStartingPos(), intAt(position));
      position += Integer.BYTES;
    }
  }

  ParquetMetadata footer() {
    return footer;
  }

  /** Adjacent chunks, checked, in one request at most. Safe from any thread. */
  ByteBuffer fetch(List<ColumnChunkMetaData> chunks) {
    long start = chunks.get(0).getStartingPos();
    int length =
        Math.toIntExact(chunks.stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum());
    Damage.require(
        start >= 0 && length >= 0 && start <= file.size() - length, "a column lies outside it");
    ByteBuffer bytes =
        start >= fetchedStart()
            ? bytes(start, length)
            : ByteBuffer.wrap(objects.get(file.key(), start, length));
    for (ColumnChunkMetaData chunk : chunks) {
      Integer expected = checksumsByChunkStart.get(chunk.getStartingPos());
      ByteBuffer own =
          bytes.slice((int) (chunk.getStartingPos() - start), (int) chunk.getTotalSize());
      Damage.require(
          expected == null || expected == Seal.checksum(own),
          "column " + chunk.getPath().toDotString() + " fails its checksum");
    }
    return bytes;
  }

  private int intAt(long position) {
    return bytes(position, Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).getInt();
  }

  private ByteBuffer bytes(long position, int length) {
    fetchFrom(position);
    return fetched.slice((int) (position - fetchedStart()), length);
  }

  private void fetchFrom(long position) {
    Damage.require(position >= 0, "it is too short");
    if (position < fetchedStart()) {
      int length = Math.toIntExact(file.size() - position);
      fetched = ByteBuffer.wrap(objects.get(file.key(), position, length));
    }
  }

  private long fetchedStart() {
    return file.size() - fetched.capacity();
  }
}
