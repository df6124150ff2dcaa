package dev.lakestream.internal.parquet;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** The codecs of Parquet pages. A stream's own files are always in zstd. */
public enum PageCompression {
  ZSTD(CompressionCodecName.ZSTD),
  SNAPPY(CompressionCodecName.SNAPPY),
  GZIP(CompressionCodecName.GZIP),
  LZ4(CompressionCodecName.LZ4_RAW),
  UNCOMPRESSED(CompressionCodecName.UNCOMPRESSED);

  private final CompressionCodecName inParquet;

  PageCompression(CompressionCodecName inParquet) {
    this.inParquet = inParquet;
  }

  static PageCompression of(CompressionCodecName codec) {
    return Stream.of(values())
        .filter(known -> known.inParquet == codec)
        .findFirst()
        .orElseThrow(() -> Damage.of("its pages are compressed with " + codec));
  }

  CompressionCodecName inParquet() {
    return inParquet;
  }

  byte[] compress(byte[] page) throws IOException {
    return switch (this) {
      case ZSTD -> Zstd.compress(page);
      case SNAPPY -> Snappy.compress(page);
      case GZIP -> {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
          gzip.write(page);
        }
        yield bytes.toByteArray();
      }
      case LZ4 -> LZ4Factory.fastestInstance().fastCompressor().compress(page);
      case UNCOMPRESSED -> page;
    };
  }

  /** Returns how many bytes it put in the page. */
  long decompress(byte[] stored, int start, int length, byte[] page) throws IOException {
    return switch (this) {
      case ZSTD -> Zstd.decompressByteArray(page, 0, page.length, stored, start, length);
      // Snappy's native code trusts its target to be large enough.
      case SNAPPY ->
          Snappy.uncompressedLength(stored, start, length) == page.length
              ? Snappy.uncompress(stored, start, length, page, 0)
              : -1;
      case GZIP -> {
        try (InputStream gzip =
            new GZIPInputStream(new ByteArrayInputStream(stored, start, length))) {
          yield gzip.readNBytes(page, 0, page.length);
        }
      }
      case LZ4 ->
          LZ4Factory.fastestInstance()
              .safeDecompressor()
              .decompress(stored, start, length, page, 0, page.length);
      case UNCOMPRESSED -> throw new IllegalStateException("A plain page is read where it is");
    };
  }
}
