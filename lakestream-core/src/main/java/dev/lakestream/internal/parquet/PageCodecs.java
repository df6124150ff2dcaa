package dev.lakestream.internal.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.lakestream.internal.vector.ByteBuilder;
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
    return new Compressor(PageCompression.ZSTD);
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

  /** Compresses pages, and counts what comes out. It holds native memory until released. */
  static final class Compressor implements BytesInputCompressor {
    private static final int LEVEL = 1;
    private static final int LONGS_MIN_MATCH = 7;
    private static final int LONGS_HASH_LOG = 8;
    private static final int AS_THE_LEVEL_HAS_IT = 0;

    private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(LEVEL);
    private final ByteBuilder output = new ByteBuilder(0);
    private final PageCompression codec;
    private long compressedBytes;

    Compressor(PageCompression codec) {
      this.codec = codec;
    }

    /**
     * Says whether the next pages hold plain 64-bit numbers. Among those a short or distant match
     * is mostly chance, and pointing at it takes more bits than it saves.
     */
    void expectLongs(boolean longs) {
      zstd.setMinMatch(longs ? LONGS_MIN_MATCH : AS_THE_LEVEL_HAS_IT);
      zstd.setHashLog(longs ? LONGS_HASH_LOG : AS_THE_LEVEL_HAS_IT);
    }

    long compressedBytes() {
      return compressedBytes;
    }

    /** The result lasts until the next call, as with Parquet's own compressors. */
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      byte[] source = toArray(page);
      if (codec != PageCompression.ZSTD) {
        byte[] compressed = codec.compress(source);
        compressedBytes += compressed.length;
        return BytesInput.from(compressed);
      }
      byte[] target = output.reserve(Math.toIntExact(Zstd.compressBound(source.length)));
      int length = zstd.compressByteArray(target, 0, target.length, source, 0, source.length);
      compressedBytes += length;
      return BytesInput.from(target, 0, length);
    }

    @Override
    public CompressionCodecName getCodecName() {
      return codec.inParquet();
    }

    @Override
    public void release() {
      zstd.close();
    }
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
