package dev.lakestream.internal.delta;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Page compression without Hadoop. We write zstd, as in the data files; Spark and delta-rs, which
 * may leave a checkpoint too, write Snappy or none.
 */
final class CheckpointCodecs implements CompressionCodecFactory {
  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName ignored) {
    return new Codec(CompressionCodecName.ZSTD);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    return new Codec(name);
  }

  @Override
  public void release() {}

  private record Codec(CompressionCodecName getCodecName)
      implements BytesInputCompressor, BytesInputDecompressor {
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      return BytesInput.from(Zstd.compress(toArray(page)));
    }

    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      return switch (getCodecName) {
        case UNCOMPRESSED -> page;
        case SNAPPY -> BytesInput.from(Snappy.uncompress(toArray(page)));
        case ZSTD -> BytesInput.from(Zstd.decompress(toArray(page), size));
        default -> throw new IOException("a checkpoint is compressed with " + getCodecName);
      };
    }

    @Override
    public void decompress(ByteBuffer input, int compressedSize, ByteBuffer output, int size)
        throws IOException {
      BytesInput page = BytesInput.from(input.slice(input.position(), compressedSize));
      output.put(toArray(decompress(page, size)));
    }

    @Override
    public void release() {}

    private static byte[] toArray(BytesInput page) throws IOException {
      return page.toInputStream().readAllBytes();
    }
  }
}
