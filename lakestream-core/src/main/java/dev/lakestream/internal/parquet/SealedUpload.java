package dev.lakestream.internal.parquet;

import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.vector.ByteBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** Passes a Parquet file on to an upload, and puts the {@link Seal} before its footer. */
final class SealedUpload extends PositionOutputStream implements OutputFile {
  private final ObjectStore.Upload upload;
  private final CRC32 chunkChecksum = new CRC32();
  private final List<Integer> chunkChecksums = new ArrayList<>();
  private @Nullable ByteBuilder tail;
  private long position;

  SealedUpload(ObjectStore.Upload upload) {
    this.upload = upload;
  }

  void startChunk() {
    chunkChecksum.reset();
  }

  void endChunk() {
    chunkChecksums.add((int) chunkChecksum.getValue());
  }

  /** Ends the file, commits it and returns its size. */
  long commit(ParquetFileWriter file, Map<String, String> footerMetadata) throws IOException {
    // Held back, because only its last bytes tell where in it the footer starts.
    ByteBuilder held = new ByteBuilder(8192);
    tail = held;
    file.end(footerMetadata);
    ByteBuffer bytes = ByteBuffer.wrap(held.array()).order(ByteOrder.LITTLE_ENDIAN);
    int footerEnd = held.size() - FileTail.TRAILER_BYTES;
    int footerStart = footerEnd - bytes.getInt(footerEnd);
    byte[] seal = Seal.encode(chunkChecksums, bytes.slice(footerStart, footerEnd - footerStart));
    upload.write(held.array(), 0, footerStart);
    upload.write(seal, 0, seal.length);
    upload.write(held.array(), footerStart, held.size() - footerStart);
    upload.commit();
    return position + seal.length;
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] source, int start, int length) {
    if (tail == null) {
      chunkChecksum.update(source, start, length);
      upload.write(source, start, length);
    } else {
      tail.write(source, start, length);
    }
    position += length;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return this;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return this;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
