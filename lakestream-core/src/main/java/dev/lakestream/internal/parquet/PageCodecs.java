package dev.lakestream.internal.parquet;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;

/** Page compression straight on zstd-jni: Parquet's own codecs build a Hadoop configuration. */
final class PageCodecs implements CompressionCodecFactory {
  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    if (codec != CompressionCodecName.ZSTD) {
      throw new IllegalArgumentException("Pages are written with ZSTD, not " + codec);
    }
    return new Compressor();
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    if (codec != CompressionCodecName.ZSTD && codec != CompressionCodecName.UNCOMPRESSED) {
      throw new ParquetDecodingException("its pages are compressed with " + codec + ", not ZSTD");
    }
    return new Decompressor(codec == CompressionCodecName.ZSTD);
  }

  @Override
  public void release() {}

  /** Compresses with zstd, and counts what comes out. */
  static final class Compressor implements BytesInputCompressor {
    private static final int LEVEL = 1;

    private long compressedBytes;

    long compressedBytes() {
      return compressedBytes;
    }

    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      byte[] compressed = Zstd.compress(toArray(page), LEVEL);
      compressedBytes += compressed.length;
      return BytesInput.from(compressed);
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.ZSTD;
    }

    @Override
    public void release() {}
  }

  private record Decompressor(boolean zstd) implements BytesInputDecompressor {
    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      return zstd ? BytesInput.from(Zstd.decompress(toArray(page), size)) : page;
    }

    @Override
    public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size)
        throws IOException {
      BytesInput page = BytesInput.from(input.slice(input.position(), compressedSize));
      output.put(toArray(decompress(page, size)));
    }

    @Override
    public void release() {}
  }

  @SuppressWarnings("deprecation") // Its replacement needs an allocator, and copies as much.
  private static byte[] toArray(BytesInput bytes) throws IOException {
    return bytes.toByteArray();
  }
}
